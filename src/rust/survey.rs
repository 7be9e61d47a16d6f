//! The WGSL side of an audit: the shaders' structs, and how they are bound and read.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::find::{Finder, canonical};
use super::report::Position;
use super::walk::Exclusions;
use crate::diagnostic::{Diagnostic, Result};
use crate::layout::{Layout, Strictness};
use crate::shader::{
    FileSet, Outline, Reads, Use, WgslStruct, type_uses, uniform_types, wgsl_structs,
};
use crate::source::{Files, Memo, ReadError, Role};

/// Which shaders to survey.
///
/// A *neighbour* is a shader that may import the surveyed ones, or be joined to them. Its
/// structs are not judged. It only shows how theirs are bound and read.
pub enum Shaders<'a> {
    /// These files, which are a whole program and so need no neighbours.
    Alone(Vec<Arc<Outline>>),
    /// One shader and then its imports, with that shader's neighbours.
    WithNeighbours(Vec<Arc<Outline>>),
    /// The shaders under the paths that the user gave, with the neighbours of those
    /// paths.
    Found {
        /// The files and folders that the user gave.
        targets: &'a [PathBuf],
        /// The shaders under the targets.
        found: &'a [PathBuf],
        /// What they import. These are surveyed too, unless they are excluded.
        imports: Vec<PathBuf>,
    },
}

/// The structs of some shaders, and what those shaders and their neighbours do with them.
pub struct Survey {
    pub(super) shaders: Vec<Arc<ShaderFacts>>,
    neighbours: Vec<Arc<Outline>>,
    reads: Reads,
    /// How each struct is bound in files other than its own, by the position of its name.
    uses_elsewhere: HashMap<Position, BufferUse>,
}

impl Survey {
    /// The structs of the surveyed shaders, file by file.
    pub fn structs(&self) -> impl Iterator<Item = &WgslStruct> {
        self.shaders.iter().flat_map(|shader| &shader.structs)
    }

    /// A struct's layout, in which each field says whether any of the shaders reads it.
    pub fn layout_of<'a>(&self, wgsl: &'a WgslStruct) -> Result<Arc<Layout>, &'a Diagnostic> {
        match &wgsl.layout {
            Ok(layout) => Ok(self.reads.mark(layout)),
            Err(cause) => Err(cause),
        }
    }

    /// The names of the types that a uniform holds, in any shader or neighbour.
    pub fn uniform_types(&self) -> HashSet<&str> {
        let surveyed = self.shaders.iter().map(|shader| &shader.outline);
        surveyed
            .chain(&self.neighbours)
            .flat_map(|outline| uniform_types(outline))
            .collect()
    }

    /// The most demanding use of a struct, in its own file or another.
    pub(super) fn use_of(&self, wgsl: &WgslStruct) -> BufferUse {
        let at_home = BufferUse {
            usage: wgsl.usage,
            in_uniform: wgsl.in_uniform,
        };
        match self.uses_elsewhere.get(&Position::of(&wgsl.name)) {
            Some(elsewhere) if wgsl.usage != Use::Varying => at_home.combined_with(*elsewhere),
            _ => at_home,
        }
    }

    /// Notes how `importer` binds each imported type, under the declarations that the
    /// type's name most likely means.
    fn note_imports(&mut self, importer: &Outline, imported: &[ImportedType], set: &FileSet) {
        for ImportedType { name, buffer_use } in imported {
            for file in set.sources_of(name, importer) {
                for declaration in file.declarations_of(name) {
                    self.uses_elsewhere
                        .entry(Position::of(&file.span(&declaration.name)))
                        .and_modify(|known| *known = known.combined_with(*buffer_use))
                        .or_insert(*buffer_use);
                }
            }
        }
    }
}

/// How buffers hold a struct.
#[derive(Clone, Copy)]
pub(super) struct BufferUse {
    pub usage: Use,
    pub in_uniform: bool,
}

impl BufferUse {
    /// How alike the struct and its partner must be.
    pub fn strictness(self) -> Strictness {
        if self.usage == Use::ArrayElement {
            Strictness::SameStride
        } else {
            Strictness::Readable
        }
    }

    /// The use that demands all that either of the two does.
    fn combined_with(self, other: Self) -> Self {
        Self {
            usage: self.usage.max(other.usage),
            in_uniform: self.in_uniform || other.in_uniform,
        }
    }
}

/// A type that a file uses and does not declare.
struct ImportedType {
    name: String,
    buffer_use: BufferUse,
}

fn imported_types(outline: &Outline) -> Vec<ImportedType> {
    let in_uniforms = uniform_types(outline);
    let mut imported = vec![];
    for (name, usage) in type_uses(outline) {
        if outline.declaration(name).is_none() {
            let in_uniform = in_uniforms.contains(name);
            imported.push(ImportedType {
                name: name.to_owned(),
                buffer_use: BufferUse { usage, in_uniform },
            });
        }
    }
    imported
}

/// What one version of a shader file declares and reads.
pub(super) struct ShaderFacts {
    pub outline: Arc<Outline>,
    pub canonical_path: PathBuf,
    pub structs: Vec<WgslStruct>,
    imported: Vec<ImportedType>,
    reads: Reads,
    /// A change to another file may change these facts.
    depends_on_others: bool,
}

impl ShaderFacts {
    fn of<'a>(outline: &'a Arc<Outline>, set: &FileSet<'a>) -> Self {
        let has_looked_elsewhere = Cell::new(false);
        let structs = wgsl_structs(outline, &|name| {
            has_looked_elsewhere.set(true);
            set.sources_of(name, outline)
        });
        let reads = Reads::of_file(outline, set);
        Self {
            outline: outline.clone(),
            canonical_path: canonical(&outline.source.path),
            structs,
            imported: imported_types(outline),
            depends_on_others: has_looked_elsewhere.get() || reads.needs_others,
            reads,
        }
    }

    /// Whether the facts can be kept for a survey that has this outline of the file.
    fn hold_for(&self, outline: &Arc<Outline>) -> bool {
        Arc::ptr_eq(&self.outline, outline) && !self.depends_on_others
    }
}

/// Makes surveys, and keeps what it has learnt of each shader until that changes.
#[derive(Default)]
pub(super) struct Surveyor {
    outlines: Memo<PathBuf, Result<Arc<Outline>, ReadError>>,
    /// The facts of the last survey's shaders, by the shaders' paths.
    facts: HashMap<PathBuf, Arc<ShaderFacts>>,
}

impl Surveyor {
    pub fn survey(
        &mut self,
        shaders: Shaders,
        finder: &mut Finder,
        exclude: &[String],
        files: &mut Files,
    ) -> Survey {
        let (outlines, nearby) = match shaders {
            Shaders::Alone(outlines) => (outlines, vec![]),
            Shaders::WithNeighbours(outlines) => {
                let main = std::slice::from_ref(&outlines[0].source.path);
                let nearby = finder.neighbours(main, exclude, files);
                (outlines, nearby)
            }
            Shaders::Found {
                targets,
                found,
                mut imports,
            } => {
                if let Ok(exclusions) = Exclusions::from_current_folder(exclude) {
                    imports.retain(|path| !exclusions.covers_file(path));
                }
                let mut outlines = self.read(found, files);
                outlines.extend(self.read(&others_than(&outlines, imports), files));
                (outlines, finder.neighbours(targets, exclude, files))
            }
        };
        let neighbours = self.read(&others_than(&outlines, nearby), files);
        self.survey_outlines(&outlines, &neighbours)
    }

    pub fn sweep(&mut self, was_good: bool) {
        self.outlines.sweep(was_good);
    }

    /// Leaves out the files that cannot be read. Those are reported where they are
    /// validated or imported.
    fn read(&mut self, paths: &[PathBuf], files: &mut Files) -> Vec<Arc<Outline>> {
        let mut outlines = vec![];
        for path in paths {
            let outline = self.outlines.get(path.clone(), files, |files| {
                Ok(Outline::of(&files.read_text(path, Role::Shader)?))
            });
            if let Ok(outline) = outline {
                outlines.push(outline);
            }
        }
        outlines
    }

    fn survey_outlines(
        &mut self,
        outlines: &[Arc<Outline>],
        neighbours: &[Arc<Outline>],
    ) -> Survey {
        let all = [outlines, neighbours].concat();
        let set = FileSet::new(&all);
        let mut survey = Survey {
            shaders: vec![],
            neighbours: neighbours.to_vec(),
            reads: Reads::default(),
            uses_elsewhere: HashMap::new(),
        };
        let mut earlier = std::mem::take(&mut self.facts);
        for outline in outlines {
            let path = &outline.source.path;
            let facts = match earlier.remove(path) {
                Some(facts) if facts.hold_for(outline) => facts,
                _ => Arc::new(ShaderFacts::of(outline, &set)),
            };
            survey.reads.add(&facts.reads);
            survey.note_imports(outline, &facts.imported, &set);
            survey.shaders.push(facts.clone());
            self.facts.insert(path.clone(), facts);
        }
        for outline in neighbours {
            survey.reads.add(&Reads::of_file(outline, &set));
            survey.note_imports(outline, &imported_types(outline), &set);
        }
        survey
    }
}

/// The `paths` that are none of the `known` files, however either is spelt.
fn others_than(known: &[Arc<Outline>], mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    // Each canonical path costs system calls.
    if paths.is_empty() {
        return paths;
    }
    let mut seen: HashSet<_> = known
        .iter()
        .map(|outline| canonical(&outline.source.path))
        .collect();
    paths.retain(|path| seen.insert(canonical(path)));
    paths
}
