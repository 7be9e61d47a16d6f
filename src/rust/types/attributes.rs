//! What `repr`, `derive`, `cfg` and encase's attributes say, read from their tokens.

use proc_macro2::{TokenStream, TokenTree};

use super::syntax::Traits;

/// Every word in `tokens` at any depth, each with the number that follows it, as in `align(16)`.
fn words(tokens: TokenStream) -> Vec<(String, Option<u64>)> {
    let mut found: Vec<(String, Option<u64>)> = vec![];
    let mut open = vec![tokens.into_iter()];
    while let Some(stream) = open.last_mut() {
        match stream.next() {
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(TokenTree::Ident(word)) => found.push((word.to_string(), None)),
            Some(TokenTree::Literal(literal)) => {
                if let (Some(last), syn::Lit::Int(number)) =
                    (found.last_mut(), syn::Lit::new(literal))
                {
                    last.1 = last.1.or(number.base10_parse().ok());
                }
            }
            Some(TokenTree::Punct(_)) => {}
            None => drop(open.pop()),
        }
    }
    found
}

fn words_of(attribute: &syn::Attribute) -> Vec<(String, Option<u64>)> {
    let name = attribute.path().get_ident().cloned().map(TokenTree::Ident);
    let arguments = attribute
        .meta
        .require_list()
        .map(|list| list.tokens.clone())
        .unwrap_or_default();
    words(name.into_iter().chain(arguments).collect())
}

impl Traits {
    pub fn of(attributes: &[syn::Attribute]) -> Self {
        let mut traits = Self::default();
        for attribute in attributes {
            if ["repr", "derive", "cfg_attr"]
                .iter()
                .any(|name| attribute.path().is_ident(name))
            {
                let words = words_of(attribute);
                traits.add(&words);
                // A derive behind a feature changes no byte. A `repr` does.
                traits.conditional |= attribute.path().is_ident("cfg_attr")
                    && words.iter().any(|(word, _)| word == "repr");
            }
        }
        traits
    }

    /// What a `macro_rules!` definition puts on the structs that it is given.
    pub fn of_macro(definition: TokenStream) -> Self {
        let mut traits = Self::default();
        traits.add(&words(definition));
        traits
    }

    fn add(&mut self, words: &[(String, Option<u64>)]) {
        let mut in_repr = false;
        for (word, number) in words {
            match (word.as_str(), in_repr) {
                ("repr", _) => {}
                ("C" | "transparent", true) => self.repr_c = true,
                ("align", true) => self.align = self.align.max(*number),
                ("packed", true) => self.packed = Some(number.unwrap_or(1)),
                (other, _) => {
                    self.encase |= other == "ShaderType";
                    self.pod |= ["Pod", "NoUninit", "AnyBitPattern", "AsBytes", "IntoBytes"]
                        .contains(&other);
                    in_repr = false;
                    continue;
                }
            }
            in_repr = true;
        }
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            encase: self.encase || other.encase,
            repr_c: self.repr_c || other.repr_c,
            pod: self.pod || other.pod,
            align: self.align.max(other.align),
            packed: self.packed.or(other.packed),
            conditional: self.conditional || other.conditional,
        }
    }
}

/// The number of `#[name(n)]` or `#[shader(name(n))]`.
pub fn number(attributes: &[syn::Attribute], name: &str) -> Option<u64> {
    let relevant = attributes
        .iter()
        .filter(|a| a.path().is_ident(name) || a.path().is_ident("shader"));
    relevant
        .flat_map(words_of)
        .find(|(word, _)| word == name)?
        .1
}

/// Whether a field's presence or place depends on the build.
pub fn is_conditional(attributes: &[syn::Attribute]) -> bool {
    let moves = |attribute| {
        words_of(attribute)
            .iter()
            .any(|(word, _)| word == "size" || word == "align")
    };
    attributes
        .iter()
        .any(|a| a.path().is_ident("cfg") || (a.path().is_ident("cfg_attr") && moves(a)))
}

pub fn mentions(attributes: &[syn::Attribute], attribute: &str, wanted: &str) -> bool {
    attributes
        .iter()
        .filter(|a| a.path().is_ident(attribute))
        .flat_map(words_of)
        .any(|(word, _)| word == wanted)
}

/// The integer type in an enum's `repr`.
pub fn integer_repr(attributes: &[syn::Attribute]) -> Option<String> {
    let words = attributes
        .iter()
        .filter(|a| a.path().is_ident("repr"))
        .flat_map(words_of);
    words
        .map(|(word, _)| word)
        .find(|word| crate::layout::Scalar::named(word).is_some())
}
