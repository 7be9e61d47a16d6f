//! What `repr`, `derive`, `cfg` and encase's attributes say, read from their tokens.

use proc_macro2::{TokenStream, TokenTree};
use syn::Attribute;

use super::syntax::StructAttributes;
use crate::layout::Scalar;

/// The derives of bytemuck and zerocopy that cast a struct to bytes.
const CASTING_DERIVES: [&str; 5] = ["Pod", "NoUninit", "AnyBitPattern", "AsBytes", "IntoBytes"];

/// An identifier in an attribute, with the number that follows it, as in `align(16)`.
struct Word {
    text: String,
    number: Option<u64>,
}

/// Every word in `tokens`, at any depth.
fn words(tokens: TokenStream) -> Vec<Word> {
    let mut words: Vec<Word> = vec![];
    let mut open_groups = vec![tokens.into_iter()];
    while let Some(group) = open_groups.last_mut() {
        let Some(token) = group.next() else {
            open_groups.pop();
            continue;
        };
        match token {
            TokenTree::Group(inner) => open_groups.push(inner.stream().into_iter()),
            TokenTree::Ident(ident) => words.push(Word {
                text: ident.to_string(),
                number: None,
            }),
            TokenTree::Literal(literal) => {
                if let Some(word) = words.last_mut()
                    && word.number.is_none()
                    && let syn::Lit::Int(number) = syn::Lit::new(literal)
                {
                    word.number = number.base10_parse().ok();
                }
            }
            TokenTree::Punct(_) => {}
        }
    }
    words
}

/// The name of an attribute, and then the words in its brackets.
fn words_of(attribute: &Attribute) -> Vec<Word> {
    let mut tokens = TokenStream::new();
    if let Some(name) = attribute.path().get_ident() {
        tokens.extend([TokenTree::Ident(name.clone())]);
    }
    if let syn::Meta::List(list) = &attribute.meta {
        tokens.extend(list.tokens.clone());
    }
    words(tokens)
}

fn is_named(attribute: &Attribute, name: &str) -> bool {
    attribute.path().is_ident(name)
}

/// The words of all the attributes that have this name.
fn words_in(attributes: &[Attribute], name: &str) -> impl Iterator<Item = Word> {
    attributes
        .iter()
        .filter(move |attribute| is_named(attribute, name))
        .flat_map(words_of)
}

impl StructAttributes {
    pub fn of(attributes: &[Attribute]) -> Self {
        let mut found = Self::default();
        for attribute in attributes {
            let has_name = |name| is_named(attribute, name);
            if ["repr", "derive", "cfg_attr"].into_iter().any(has_name) {
                found.add(&words_of(attribute));
            }
        }
        // A derive behind a feature changes no byte, but a `repr` does.
        found.has_conditional_repr = mentions(attributes, "cfg_attr", "repr");
        found
    }

    /// What a `macro_rules!` definition puts on the structs that it is given.
    pub fn of_macro(definition: TokenStream) -> Self {
        let mut found = Self::default();
        found.add(&words(definition));
        found
    }

    /// The words have lost their brackets, so a `repr` is taken to end at the first word
    /// that does not belong in one.
    fn add(&mut self, words: &[Word]) {
        let mut in_repr = false;
        for Word { text, number } in words {
            match text.as_str() {
                "repr" => in_repr = true,
                "C" | "transparent" if in_repr => self.repr_c = true,
                "align" if in_repr => self.align = self.align.max(*number),
                "packed" if in_repr => self.packed = Some(number.unwrap_or(1)),
                other => {
                    in_repr = false;
                    self.encase |= other == "ShaderType";
                    self.pod |= CASTING_DERIVES.contains(&other);
                }
            }
        }
    }

    /// What holds for a struct that has the attributes of both.
    pub fn with(self, other: Self) -> Self {
        Self {
            encase: self.encase || other.encase,
            repr_c: self.repr_c || other.repr_c,
            pod: self.pod || other.pod,
            align: self.align.max(other.align),
            packed: self.packed.or(other.packed),
            has_conditional_repr: self.has_conditional_repr || other.has_conditional_repr,
        }
    }
}

/// The number in `#[name(n)]` or `#[shader(name(n))]`.
pub fn number(attributes: &[Attribute], name: &str) -> Option<u64> {
    attributes
        .iter()
        .filter(|attribute| is_named(attribute, name) || is_named(attribute, "shader"))
        .flat_map(words_of)
        .find(|word| word.text == name)?
        .number
}

/// Whether a field's presence or place depends on the build.
pub fn is_conditional(attributes: &[Attribute]) -> bool {
    attributes
        .iter()
        .any(|attribute| is_named(attribute, "cfg"))
        || mentions(attributes, "cfg_attr", "size")
        || mentions(attributes, "cfg_attr", "align")
}

/// Whether an attribute with this name has the word `wanted` in it.
pub fn mentions(attributes: &[Attribute], name: &str, wanted: &str) -> bool {
    words_in(attributes, name).any(|word| word.text == wanted)
}

/// The integer type in an enum's `repr`.
pub fn integer_repr(attributes: &[Attribute]) -> Option<String> {
    words_in(attributes, "repr")
        .map(|word| word.text)
        .find(|text| Scalar::named(text).is_some())
}
