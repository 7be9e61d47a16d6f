//! A shader file and what it imports, as one WGSL text whose places lead back to the files.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use wesl::syntax::{PathOrigin, TranslationUnit};
use wesl::{EscapeMangler, ImportError, Mangler, ModulePath, ResolveError};

use super::origins::{self, Origin};
use super::outline::{Declaration, Outline};
use super::{errors, limits, tokens};
use crate::diagnostic::{Code, Diagnostic, Result, contain};
use crate::source::{Files, ReadError, Role, Source, Span, shown};

const MOST_IMPORTS: usize = 256;

#[derive(Debug)]
pub struct Linked {
    /// The main file first.
    pub files: Vec<Arc<Outline>>,
    joined: Option<Joined>,
}

#[derive(Debug)]
struct Joined {
    text: String,
    syntax: TranslationUnit,
    /// wesl's name for an imported declaration, to its file and its own name.
    imported: HashMap<String, (usize, String)>,
    /// Takes a second parse, so it waits until an error needs it.
    origins: OnceLock<Vec<Origin>>,
}

impl Linked {
    pub fn alone(source: &Arc<Source>) -> Result<Self> {
        let outline = Outline::of(source);
        limits::check(&outline)?;
        Ok(Self {
            files: vec![outline],
            joined: None,
        })
    }

    pub fn new(source: &Arc<Source>, files: &mut Files) -> Result<Self> {
        let linked = Self::alone(source)?;
        // wesl is far slower than naga and knows fewer extensions, so plain WGSL goes around it.
        if !linked.files[0].has_wesl_syntax {
            return Ok(linked);
        }
        contain("wesl", &source.path, || {
            Importer::new(&linked.files[0], files).join()
        })
    }

    pub fn text(&self) -> &str {
        self.joined
            .as_ref()
            .map_or(&self.files[0].source.text, |joined| &joined.text)
    }

    fn home<'a>(&'a self, name: &'a str) -> (usize, &'a str) {
        let imported = self
            .joined
            .as_ref()
            .and_then(|joined| joined.imported.get(name));
        imported.map_or((0, name), |(file, own)| (*file, own))
    }

    /// The name that the user gave to what the linked text calls `name`.
    pub fn own_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.home(name).1
    }

    pub fn declaration(&self, name: &str) -> Option<(&Outline, &Declaration)> {
        let (file, own) = self.home(name);
        Some((&self.files[file], self.files[file].declaration(own)?))
    }

    pub fn name_span(&self, name: &str) -> Option<Span> {
        self.declaration(name)
            .map(|(outline, declaration)| outline.span(&declaration.name))
    }

    pub fn with_own_names(&self, message: &str) -> String {
        let ends_word = |c: char| c != '_' && !c.is_alphanumeric();
        let pieces = message
            .split_inclusive(ends_word)
            .map(|piece| piece.split_at(piece.trim_end_matches(ends_word).len()));
        pieces
            .flat_map(|(word, end)| [self.own_name(word), end])
            .collect()
    }

    /// Where the user wrote a range of the linked text.
    pub fn place(&self, range: Range<usize>) -> Option<Span> {
        let Some(joined) = &self.joined else {
            return Some(self.files[0].span(&range));
        };
        // An assertion has no name to tell its file by.
        let asserts_at = |written: &Range<usize>| {
            self.files.iter().position(|file| {
                file.source
                    .text
                    .get(written.clone())
                    .is_some_and(|text| text.trim_start().starts_with("const_assert"))
            })
        };
        let file_of = |name: Option<&str>, written: &Range<usize>| {
            name.map_or_else(
                || asserts_at(written).unwrap_or(0),
                |name| self.home(name).0,
            )
        };
        let all = joined
            .origins
            .get_or_init(|| origins::trace(&joined.text, &joined.syntax, file_of));
        let around = all
            .iter()
            .filter(|origin| origin.linked.start <= range.start && range.start < origin.linked.end);
        let origin = around
            .clone()
            .filter(|origin| range.end <= origin.linked.end)
            .min_by_key(|origin| origin.linked.len());
        let origin = origin.or(around.min_by_key(|origin| origin.linked.len()))?;
        let outline = &self.files[origin.file];
        // A name has no node of its own, so it is looked up in the node around it.
        let word = self.own_name(joined.text.get(range)?);
        let whole = outline.span(&origin.written);
        let name = tokens::tokens(whole.text())
            .find(|token| token.text == word)
            .map(|token| whole.range.start + token.start);
        Some(name.map_or(whole, |start| outline.span(&(start..start + word.len()))))
    }

    /// See [`Outline::annotation`].
    pub fn annotation(&self, beside: &Span, name: &str) -> Option<Span> {
        let outline = self
            .files
            .iter()
            .find(|outline| Arc::ptr_eq(&outline.source, &beside.source))?;
        outline.annotation(beside.range.start, name)
    }
}

/// The folder named `shaders` that `folder` is in, which is what `package::` then stands for.
pub fn package_root(folder: &Path) -> Option<&Path> {
    folder
        .ancestors()
        .find(|folder| folder.ends_with("shaders"))
}

/// Gives wesl the files that it asks for, and keeps them.
struct Importer<'a> {
    root: PathBuf,
    files: RefCell<&'a mut Files>,
    modules: RefCell<Vec<(ModulePath, Arc<Outline>)>>,
    failure: RefCell<Option<Diagnostic>>,
}

impl<'a> Importer<'a> {
    fn new(main: &Arc<Outline>, files: &'a mut Files) -> Self {
        let path = &main.source.path;
        let folder = path.parent().unwrap_or(Path::new(""));
        let root = package_root(folder).unwrap_or(folder);
        let inside = path.strip_prefix(root).unwrap_or(path).with_extension("");
        let module = ModulePath::new(
            PathOrigin::Absolute,
            inside
                .iter()
                .map(|part| part.to_string_lossy().into())
                .collect(),
        );
        Self {
            root: root.into(),
            files: files.into(),
            modules: vec![(module, main.clone())].into(),
            failure: None.into(),
        }
    }

    fn join(self) -> Result<Linked> {
        let main = self.modules.borrow()[0].0.clone();
        // naga validates afterwards, with better messages.
        let options = wesl::CompileOptions {
            validate: false,
            keep_root: true,
            ..Default::default()
        };
        let compiled = wesl::compile(&main, &self, &EscapeMangler, &options);
        let syntax = compiled
            .map_err(|error| self.failure.take().unwrap_or_else(|| self.explain(&error)))?
            .syntax;
        let modules = self.modules.into_inner();
        let mut imported = HashMap::new();
        for (file, (module, outline)) in modules.iter().enumerate().skip(1) {
            let names = outline
                .declarations
                .iter()
                .map(|declaration| outline.text(&declaration.name));
            imported.extend(
                names.map(|name| (EscapeMangler.mangle(module, name), (file, name.to_owned()))),
            );
        }
        let joined = Joined {
            text: syntax.to_string(),
            syntax,
            imported,
            origins: OnceLock::new(),
        };
        Ok(Linked {
            files: modules.into_iter().map(|(_, outline)| outline).collect(),
            joined: Some(joined),
        })
    }

    fn load(&self, module: &ModulePath) -> Result<Arc<Outline>> {
        if let Some((_, outline)) = self
            .modules
            .borrow()
            .iter()
            .find(|(known, _)| known == module)
        {
            return Ok(outline.clone());
        }
        let here = || self.mention(module.last().unwrap_or("import"));
        let base = match &module.origin {
            PathOrigin::Absolute => self.root.clone(),
            PathOrigin::Relative(levels) => self.root.join("../".repeat(*levels)),
            PathOrigin::Package(name) => {
                return Err(Diagnostic::error(
                    Code::Import,
                    format!("`{name}` is not a package that wgslive can find"),
                )
                .at(self.mention(name), "")
                .help(format!(
                    "to import a file of your own, start with `package::{name}` or `super::{name}`"
                )));
            }
        };
        if self.modules.borrow().len() > MOST_IMPORTS {
            return Err(Diagnostic::error(
                Code::Limit,
                format!("the shader imports more than {MOST_IMPORTS} files"),
            )
            .at(here(), "")
            .help("merge some of them"));
        }
        let stem = if module.components.is_empty() {
            base.join("package")
        } else {
            base.join(module.components.join("/"))
        };
        for path in ["wesl", "wgsl"].map(|extension| stem.with_extension(extension)) {
            match self.files.borrow_mut().read_text(&path, Role::Shader) {
                Err(ReadError::Missing) => {}
                Err(error) => {
                    return Err(Diagnostic::unreadable(&path, &error).at(here(), "imported here"));
                }
                Ok(source) => {
                    let outline = Outline::of(&source);
                    limits::check(&outline)?;
                    refuse_redefinitions(&outline)?;
                    self.modules
                        .borrow_mut()
                        .push((module.clone(), outline.clone()));
                    return Ok(outline);
                }
            }
        }
        Err(Diagnostic::error(
            Code::Import,
            format!("neither `{0}.wesl` nor `{0}.wgsl` exists", shown(&stem)),
        )
        .at(here(), "imported here")
        .help("create the file, or correct the import"))
    }

    /// wesl gives its import errors no place, so this finds `word` in a path, in the files read last.
    fn mention(&self, word: &str) -> Option<Span> {
        let modules = self.modules.borrow();
        let found = modules.iter().rev().find_map(|(_, outline)| {
            let (mut in_import, all) = (
                false,
                tokens::tokens(&outline.source.text).collect::<Vec<_>>(),
            );
            let mut in_path = |(index, token): &(usize, &tokens::Token)| {
                in_import = token.text == "import" || (in_import && token.text != ";");
                token.text == word
                    && (in_import
                        || all[index.saturating_sub(2)..*index]
                            .iter()
                            .all(|before| before.text == ":"))
            };
            all.iter()
                .enumerate()
                .find(|pair| in_path(pair))
                .map(|(_, token)| outline.span(&token.range()))
        });
        found.or(Some(modules[0].1.span(&(0..0))))
    }

    fn explain(&self, error: &wesl::Error) -> Diagnostic {
        let import = |message: String, word: &str| {
            Diagnostic::error(Code::Import, message).at(self.mention(word), "")
        };
        match error {
            wesl::Error::ResolveError(ResolveError::Error(inner))
            | wesl::Error::ImportError(ImportError::ResolveError(ResolveError::Error(inner)))
            | wesl::Error::Error(inner) => {
                let modules = self.modules.borrow();
                let file = modules
                    .iter()
                    .find(|(module, _)| Some(module) == inner.detail.module_path.as_ref());
                let place = file
                    .zip(inner.detail.span)
                    .map(|((_, outline), span)| outline.span(&span.range()));
                let explained = self.explain(&inner.error);
                if explained.code == Code::WgslSyntax
                    && let Some(habit) = place.as_ref().and_then(errors::explain_habit)
                {
                    return habit;
                }
                if place.is_some() {
                    Diagnostic {
                        labels: vec![],
                        ..explained
                    }
                    .at(place, "")
                } else {
                    explained
                }
            }
            wesl::Error::ImportError(ImportError::MissingDecl(module, name)) => {
                let outline = self.load(module).ok();
                let known = outline
                    .iter()
                    .flat_map(|o| o.declarations.iter().map(|d| o.text(&d.name)));
                import(format!("`{module}` has no `{name}`"), name).suggest(name, known)
            }
            wesl::Error::ImportError(
                cause @ (ImportError::DuplicateSymbol(name) | ImportError::Private(name, _)),
            ) => import(cause.to_string(), name)
                .help("import it once, from the file that declares it"),
            wesl::Error::ParseError(cause) => Diagnostic {
                code: Code::WgslSyntax,
                ..import(cause.error.to_string(), "import")
            },
            other => import(other.to_string(), "import"),
        }
    }
}

impl wesl::Resolver for Importer<'_> {
    fn resolve_source<'a>(&'a self, module: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        self.load(module)
            .map(|outline| outline.source.text.clone().into())
            .map_err(|failure| {
                self.failure.replace(Some(failure));
                ResolveError::ModuleNotFound(module.clone(), String::new())
            })
    }
}

/// wesl would mangle such a name twice, past tracing. With `@if`, two of a name may be meant.
fn refuse_redefinitions(outline: &Outline) -> Result<()> {
    let first_of = |declaration: &Declaration| {
        outline
            .declaration(outline.text(&declaration.name))
            .filter(|first| first.name != declaration.name)
    };
    let again = outline
        .declarations
        .iter()
        .find_map(|declaration| Some((declaration, first_of(declaration)?)));
    again
        .filter(|_| !outline.has_conditions)
        .map_or(Ok(()), |(again, first)| {
            let message = format!("redefinition of `{}`", outline.text(&again.name));
            Err(Diagnostic::error(Code::WgslSyntax, message)
                .at(outline.span(&again.name), "")
                .at(outline.span(&first.name), "first defined here"))
        })
}
