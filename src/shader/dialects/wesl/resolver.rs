//! Finds and reads the files that wesl asks for.

use std::borrow::Cow;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wesl::syntax::PathOrigin;
use wesl::{ModulePath, ResolveError};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::shader::linked::MAIN_FILE;
use crate::shader::syntax::{Outline, check_limits, follows_path_separator, tokens};
use crate::source::{Files, ReadError, Role, Source, Span, shown};

const MOST_IMPORTS: usize = 256;

/// The nearest folder named `shaders` that is `folder` or holds it. `package::` stands
/// for that folder, if there is one, and otherwise for the folder of the main file.
pub fn package_root(folder: &Path) -> Option<&Path> {
    folder
        .ancestors()
        .find(|folder| folder.ends_with("shaders"))
}

/// A file, and the path by which WESL names it.
#[derive(Clone)]
pub struct Module {
    pub path: ModulePath,
    pub file: Arc<Outline>,
}

impl Module {
    /// The names that the file declares, in its order.
    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        let declarations = self.file.declarations.iter();
        declarations.map(|declaration| self.file.text(&declaration.name))
    }
}

/// Gives wesl the files that it asks for, and keeps them. wesl holds the resolver by a
/// shared reference, which is why the fields are cells.
pub struct Resolver<'a> {
    /// The folder that `package::` stands for.
    root: PathBuf,
    files: RefCell<&'a mut Files>,
    /// The main file, and then the others in the order in which they were read.
    modules: RefCell<Vec<Module>>,
    /// Why a file could not be given to wesl, whose error type cannot carry a diagnostic.
    failure: RefCell<Option<Diagnostic>>,
}

impl<'a> Resolver<'a> {
    pub fn new(main: Arc<Outline>, files: &'a mut Files) -> Self {
        let path = &main.source.path;
        let folder = path.parent().unwrap_or(Path::new(""));
        let root = package_root(folder).unwrap_or(folder).to_owned();
        let inside_root = path.strip_prefix(&root).unwrap_or(path).with_extension("");
        let components = inside_root.iter().map(|part| part.to_string_lossy().into());
        let main = Module {
            path: ModulePath::new(PathOrigin::Absolute, components.collect()),
            file: main,
        };
        Self {
            root,
            files: RefCell::new(files),
            modules: RefCell::new(vec![main]),
            failure: RefCell::new(None),
        }
    }

    pub fn main_path(&self) -> ModulePath {
        self.modules.borrow()[MAIN_FILE].path.clone()
    }

    /// The main file, and then those that it imports.
    pub fn into_modules(self) -> Vec<Module> {
        self.modules.into_inner()
    }

    /// The reason, if a file could not be given to wesl.
    pub fn take_failure(&self) -> Option<Diagnostic> {
        self.failure.take()
    }

    /// The module at `path`, if it has been read.
    pub fn loaded(&self, path: &ModulePath) -> Option<Module> {
        let modules = self.modules.borrow();
        modules.iter().find(|module| module.path == *path).cloned()
    }

    /// The module at `path`, which is read if need be.
    pub fn load(&self, path: &ModulePath) -> Result<Module> {
        if let Some(module) = self.loaded(path) {
            return Ok(module);
        }
        let stem = self.file_stem(path)?;
        if self.modules.borrow().len() > MOST_IMPORTS {
            let message = format!("the shader imports more than {MOST_IMPORTS} files");
            return Err(Diagnostic::error(Code::Limit, message)
                .at(self.import_of(path), "")
                .help("merge some of them"));
        }
        let source = self
            .read(&stem)
            .map_err(|error| error.at(self.import_of(path), "imported here"))?;
        let file = Outline::of(&source);
        check_limits(&file)?;
        refuse_redefinitions(&file)?;
        let path = path.clone();
        let module = Module { path, file };
        self.modules.borrow_mut().push(module.clone());
        Ok(module)
    }

    /// The likely place of an error about `word`, since wesl's import errors have no
    /// place. It is the first import or path with that word. The file that was read last
    /// is searched first.
    pub fn mention_of(&self, word: &str) -> Span {
        let modules = self.modules.borrow();
        let mut newest_first = modules.iter().rev();
        newest_first
            .find_map(|module| find_in_paths(&module.file, word))
            .unwrap_or_else(|| modules[MAIN_FILE].file.span(&(0..0)))
    }

    fn import_of(&self, path: &ModulePath) -> Span {
        self.mention_of(path.last().unwrap_or("import"))
    }

    /// The file of a module, without its extension.
    fn file_stem(&self, path: &ModulePath) -> Result<PathBuf> {
        let folder = match &path.origin {
            PathOrigin::Absolute => self.root.clone(),
            PathOrigin::Relative(levels) => self.root.join("../".repeat(*levels)),
            PathOrigin::Package(name) => return Err(self.unknown_package(name)),
        };
        if path.components.is_empty() {
            Ok(folder.join("package"))
        } else {
            Ok(folder.join(path.components.join("/")))
        }
    }

    fn unknown_package(&self, name: &str) -> Diagnostic {
        let message = format!("`{name}` is not a package that wgslive can find");
        let help = format!(
            "to import a file of your own, start with `package::{name}` or `super::{name}`"
        );
        Diagnostic::error(Code::Import, message)
            .at(self.mention_of(name), "")
            .help(help)
    }

    /// Reads the `.wesl` file with this stem, or else the `.wgsl` file.
    fn read(&self, stem: &Path) -> Result<Arc<Source>> {
        for extension in ["wesl", "wgsl"] {
            let path = stem.with_extension(extension);
            match self.files.borrow_mut().read_text(&path, Role::Shader) {
                Ok(source) => return Ok(source),
                Err(ReadError::Missing) => {}
                Err(error) => return Err(Diagnostic::unreadable(&path, &error)),
            }
        }
        let stem = shown(stem);
        let message = format!("neither `{stem}.wesl` nor `{stem}.wgsl` exists");
        Err(Diagnostic::error(Code::Import, message).help("create the file, or correct the import"))
    }
}

impl wesl::Resolver for Resolver<'_> {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        match self.load(path) {
            Ok(module) => Ok(Cow::Owned(module.file.source.text.clone())),
            Err(failure) => {
                self.failure.replace(Some(failure));
                Err(ResolveError::ModuleNotFound(path.clone(), String::new()))
            }
        }
    }
}

/// The first `word` that is inside an import, or follows a `::`.
fn find_in_paths(file: &Outline, word: &str) -> Option<Span> {
    let all: Vec<_> = tokens(&file.source.text).collect();
    let mut is_in_import = false;
    for (index, token) in all.iter().enumerate() {
        match token.text {
            "import" => is_in_import = true,
            ";" => is_in_import = false,
            _ => {}
        }
        if token.text == word && (is_in_import || follows_path_separator(&all, index)) {
            return Some(file.span(&token.range()));
        }
    }
    None
}

/// Refuses an imported file that declares a name twice. wesl would mangle that name twice
/// over, and naga's error could then not be traced back.
fn refuse_redefinitions(file: &Outline) -> Result<()> {
    // With `@if`, two declarations of a name may be meant.
    if file.has_conditions {
        return Ok(());
    }
    for declaration in &file.declarations {
        let name = file.text(&declaration.name);
        if let Some(first) = file.declaration(name)
            && first.name != declaration.name
        {
            let message = format!("redefinition of `{name}`");
            return Err(Diagnostic::error(Code::WgslSyntax, message)
                .at(file.span(&declaration.name), "")
                .at(file.span(&first.name), "first defined here"));
        }
    }
    Ok(())
}
