//! One Rust file, read with syn for its structs, aliases, constants and imports.

use std::collections::BTreeMap;
use std::sync::Arc;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use super::attributes;
use super::prescan::prescan;
use super::syntax::{
    Argument, Definition, Expression, Field, Import, Item, Parameter, Struct, StructAttributes,
    Type, name_of,
};
use crate::diagnostic::{Code, Diagnostic, Result, contain};
use crate::source::Source;

/// What one Rust file declares and imports.
#[derive(Debug)]
pub struct RustFile {
    pub source: Arc<Source>,
    pub(super) items: Vec<Item>,
    pub(super) imports: Vec<Import>,
    /// The name of each `macro_rules!` macro, and the attributes that it puts on a
    /// struct.
    pub(super) macros: Vec<(String, StructAttributes)>,
    /// The string literals that name a shader file, in any language.
    pub shader_paths: Vec<String>,
}

impl RustFile {
    /// Reads a file, or says why its structs have to be left out.
    pub fn scan(source: &Arc<Source>) -> Result<Self> {
        let scanned = contain("syn", &source.path, || Self::parse(source));
        // proc-macro2 keeps a copy of each text that it has seen on this thread.
        proc_macro2::extra::invalidate_current_thread_spans();
        scanned
    }

    fn parse(source: &Arc<Source>) -> Result<Self> {
        let tokens = tokenize(&source.text).map_err(|error| syntax_error(source, &error))?;
        let shader_paths = prescan(source, tokens.clone())?;
        let tree = syn::parse2(tokens).map_err(|error| syntax_error(source, &error))?;
        let mut scanner = Scanner {
            file: Self {
                source: source.clone(),
                items: vec![],
                imports: vec![],
                macros: vec![],
                shader_paths,
            },
            scope: vec![],
            in_macro: None,
        };
        scanner.visit_file(&tree);
        Ok(scanner.file)
    }
}

fn tokenize(text: &str) -> syn::Result<TokenStream> {
    let tokens = match text.strip_prefix("#!") {
        // A script's `#!` line is not Rust. As a comment, it leaves the offsets as they
        // are.
        Some(rest) if !rest.starts_with('[') => format!("//{rest}").parse()?,
        _ => text.parse()?,
    };
    Ok(tokens)
}

fn syntax_error(source: &Arc<Source>, error: &syn::Error) -> Diagnostic {
    let message = format!("this Rust file does not parse: {error}");
    Diagnostic::warning(Code::LayoutRustSyntax, message)
        .at(source.span(error.span().byte_range()), "")
        .help("its structs are left out until it does")
}

/// Walks syn's tree and fills `file`.
struct Scanner {
    file: RustFile,
    /// The modules, functions and `impl` blocks around the item at hand.
    scope: Vec<String>,
    /// The name of the macro whose input is being read.
    in_macro: Option<String>,
}

impl Scanner {
    fn add(&mut self, ident: &syn::Ident, generics: &syn::Generics, definition: Definition) {
        self.file.items.push(Item {
            name: name_of(ident),
            span: ident.span().byte_range(),
            scope: self.scope.clone(),
            parameters: generics.params.iter().filter_map(parameter).collect(),
            definition,
        });
    }

    /// Bevy gathers the fields of a material that share a `#[uniform(n)]` into one encase
    /// struct. Each of those becomes an item with the material's name.
    fn add_material_uniforms(&mut self, item: &syn::ItemStruct) {
        let mut by_binding = BTreeMap::<u64, Vec<Field>>::new();
        for field in fields(item) {
            if let Some(binding) = field.binding {
                by_binding.entry(binding).or_default().push(field);
            }
        }
        for fields in by_binding.into_values() {
            let uniform = Struct {
                attributes: StructAttributes {
                    encase: true,
                    ..StructAttributes::default()
                },
                fields,
                in_macro: None,
            };
            self.add(&item.ident, &item.generics, Definition::Struct(uniform));
        }
    }

    fn in_scope(&mut self, name: String, visit: impl FnOnce(&mut Self)) {
        self.scope.push(name);
        visit(self);
        self.scope.pop();
    }

    /// Adds an import for each leaf of `tree`, which comes after `path`.
    fn add_imports(&mut self, tree: &syn::UseTree, mut path: Vec<String>, is_public: bool) {
        let name = match tree {
            syn::UseTree::Path(step) => {
                path.push(name_of(&step.ident));
                self.add_imports(&step.tree, path, is_public);
                return;
            }
            syn::UseTree::Group(group) => {
                for branch in &group.items {
                    self.add_imports(branch, path.clone(), is_public);
                }
                return;
            }
            syn::UseTree::Glob(_) => None,
            syn::UseTree::Name(leaf) => {
                push_unless_self(&mut path, &leaf.ident);
                path.last().cloned()
            }
            syn::UseTree::Rename(leaf) => {
                push_unless_self(&mut path, &leaf.ident);
                Some(name_of(&leaf.rename))
            }
        };
        self.file.imports.push(Import {
            path,
            name,
            is_public,
        });
    }

    /// A macro's input need not be Rust, so each `struct Name { .. }` in it is cut out
    /// and parsed alone.
    fn add_structs_in(&mut self, tokens: TokenStream) {
        let mut since_last_item: Vec<TokenTree> = vec![];
        for token in tokens {
            since_last_item.push(token.clone());
            match token {
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                    match parse_struct(std::mem::take(&mut since_last_item)) {
                        Some(item) => self.visit_item_struct(&item),
                        None => self.add_structs_in(group.stream()),
                    }
                }
                TokenTree::Punct(punct) if punct.as_char() == ';' => since_last_item.clear(),
                _ => {}
            }
        }
    }
}

impl Visit<'_> for Scanner {
    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        let own = StructAttributes::of(&item.attrs);
        if attributes::mentions(&item.attrs, "derive", "AsBindGroup") && !own.encase {
            self.add_material_uniforms(item);
            return;
        }
        let declared = Struct {
            attributes: own,
            fields: fields(item),
            in_macro: self.in_macro.clone(),
        };
        self.add(&item.ident, &item.generics, Definition::Struct(declared));
    }

    fn visit_item_type(&mut self, item: &syn::ItemType) {
        let ty = Type::from(&*item.ty);
        self.add(&item.ident, &item.generics, Definition::Alias(ty));
    }

    fn visit_item_enum(&mut self, item: &syn::ItemEnum) {
        let has_data = item
            .variants
            .iter()
            .any(|variant| !variant.fields.is_empty());
        let ty = match attributes::integer_repr(&item.attrs) {
            Some(integer) if !has_data => Type::Path {
                segments: vec![integer],
                arguments: vec![],
            },
            _ => Type::Unsupported("an enum with no integer `repr`"),
        };
        self.add(&item.ident, &item.generics, Definition::Alias(ty));
    }

    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        let value = Expression::from(&*item.expr);
        self.add(&item.ident, &item.generics, Definition::Const(value));
    }

    fn visit_impl_item_const(&mut self, item: &syn::ImplItemConst) {
        let value = Expression::from(&item.expr);
        self.add(&item.ident, &item.generics, Definition::Const(value));
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let is_public = !matches!(item.vis, syn::Visibility::Inherited);
        self.add_imports(&item.tree, vec![], is_public);
    }

    fn visit_item_extern_crate(&mut self, item: &syn::ItemExternCrate) {
        if let Some((_, new_name)) = &item.rename {
            self.file.imports.push(Import {
                path: vec![name_of(&item.ident)],
                name: Some(name_of(new_name)),
                // The new name holds in the whole crate.
                is_public: true,
            });
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let is_only_for_tests = attributes::mentions(&item.attrs, "cfg", "test")
            && !attributes::mentions(&item.attrs, "cfg", "not");
        if !is_only_for_tests {
            let name = name_of(&item.ident);
            self.in_scope(name, |scanner| visit::visit_item_mod(scanner, item));
        }
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        let name = name_of(&item.sig.ident);
        self.in_scope(name, |scanner| visit::visit_item_fn(scanner, item));
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        let name = name_of(&item.sig.ident);
        self.in_scope(name, |scanner| visit::visit_impl_item_fn(scanner, item));
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        let name = match Type::from(&*item.self_ty) {
            Type::Path { mut segments, .. } => segments.pop().unwrap_or_default(),
            _ => String::new(),
        };
        self.in_scope(name, |scanner| visit::visit_item_impl(scanner, item));
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        // Only a `macro_rules!` definition has a name. Anything else is a call.
        let Some(name) = &item.ident else {
            self.visit_macro(&item.mac);
            return;
        };
        let added = StructAttributes::of_macro(item.mac.tokens.clone());
        self.file.macros.push((name_of(name), added));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.in_macro = call.path.segments.last().map(|last| name_of(&last.ident));
        self.add_structs_in(call.tokens.clone());
        self.in_macro = None;
    }
}

fn parameter(parameter: &syn::GenericParam) -> Option<Parameter> {
    match parameter {
        syn::GenericParam::Type(syn::TypeParam { ident, default, .. }) => Some(Parameter {
            name: name_of(ident),
            default: default.as_ref().map(|(_, ty)| Argument::Type(ty.into())),
        }),
        syn::GenericParam::Const(syn::ConstParam { ident, default, .. }) => Some(Parameter {
            name: name_of(ident),
            default: default
                .as_ref()
                .map(|(_, value)| Argument::Const(value.into())),
        }),
        syn::GenericParam::Lifetime(_) => None,
    }
}

fn fields(item: &syn::ItemStruct) -> Vec<Field> {
    let mut fields = vec![];
    for (index, field) in item.fields.iter().enumerate() {
        let ty_span = field.ty.span().byte_range();
        let (name, span) = match &field.ident {
            Some(ident) => (name_of(ident), ident.span().byte_range()),
            None => (index.to_string(), ty_span.clone()),
        };
        fields.push(Field {
            name,
            span,
            ty: Type::from(&field.ty),
            ty_span,
            size: attributes::number(&field.attrs, "size"),
            align: attributes::number(&field.attrs, "align"),
            binding: attributes::number(&field.attrs, "uniform"),
            is_conditional: attributes::is_conditional(&field.attrs),
        });
    }
    fields
}

/// `use a::{self}` imports `a`.
fn push_unless_self(path: &mut Vec<String>, last: &syn::Ident) {
    if last != "self" {
        path.push(name_of(last));
    }
}

fn parse_struct(tokens: Vec<TokenTree>) -> Option<syn::ItemStruct> {
    // Most blocks in macro calls are no structs, and looking is cheaper than parsing.
    let is_keyword =
        |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "struct");
    if !tokens.iter().any(is_keyword) {
        return None;
    }
    syn::parse2(tokens.into_iter().collect()).ok()
}
