//! wesl's errors as diagnostics that point into the user's files.

use wesl::{Error, ImportError, ModulePath, ResolveError};

use super::resolver::{Module, Resolver};
use crate::diagnostic::{Code, Diagnostic};
use crate::shader::errors::explain_habit;
use crate::source::Span;

/// The diagnostic for a compile that failed.
pub fn explain(error: &Error, resolver: &Resolver) -> Diagnostic {
    // If a file could not be read, wesl's error only repeats that, without the reason.
    resolver
        .take_failure()
        .unwrap_or_else(|| explain_cause(error, resolver))
}

fn explain_cause(error: &Error, resolver: &Resolver) -> Diagnostic {
    let error_at = |code: Code, message: String, word: &str| {
        Diagnostic::error(code, message).at(resolver.mention_of(word), "")
    };
    match error {
        Error::Error(wrapper)
        | Error::ResolveError(ResolveError::Error(wrapper))
        | Error::ImportError(ImportError::ResolveError(ResolveError::Error(wrapper))) => {
            explain_wrapped(wrapper, resolver)
        }
        Error::ImportError(ImportError::MissingDecl(path, name)) => {
            missing_declaration(path, name, resolver)
        }
        Error::ImportError(
            cause @ (ImportError::DuplicateSymbol(name) | ImportError::Private(name, _)),
        ) => error_at(Code::Import, cause.to_string(), name)
            .help("import it once, from the file that declares it"),
        Error::ParseError(cause) => error_at(Code::WgslSyntax, cause.error.to_string(), "import"),
        other => error_at(Code::Import, other.to_string(), "import"),
    }
}

/// wesl wraps an error to add its place, which is then better than our guess.
fn explain_wrapped(wrapper: &wesl::Diagnostic<Error>, resolver: &Resolver) -> Diagnostic {
    let place = place_of(wrapper, resolver);
    let mut diagnostic = explain_cause(&wrapper.error, resolver);
    let Some(place) = place else {
        return diagnostic;
    };
    if diagnostic.code == Code::WgslSyntax
        && let Some(habit) = explain_habit(&place)
    {
        return habit;
    }
    diagnostic.labels.clear();
    diagnostic.at(place, "")
}

fn place_of(wrapper: &wesl::Diagnostic<Error>, resolver: &Resolver) -> Option<Span> {
    let module = resolver.loaded(wrapper.detail.module_path.as_ref()?)?;
    Some(module.file.span(&wrapper.detail.span?.range()))
}

fn missing_declaration(path: &ModulePath, name: &str, resolver: &Resolver) -> Diagnostic {
    let module = resolver.load(path).ok();
    let known = module.iter().flat_map(Module::declared_names);
    // The place is only a guess, so it is added after the suggestion, which then makes no
    // edit.
    Diagnostic::error(Code::Import, format!("`{path}` has no `{name}`"))
        .suggest(name, known)
        .at(resolver.mention_of(name), "")
}
