//! One Rust file, read with syn for its structs, aliases, constants and imports.

use std::sync::Arc;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use super::attributes;
use super::syntax::{Argument, Definition, Field, Import, Item, Struct, Traits, Type, name_of};
use crate::diagnostic::{Code, Diagnostic, Result, contain};
use crate::source::Source;

/// syn recurses once for each bracket and operator in a chain.
const LONGEST_CHAIN: usize = 10_000;

#[derive(Debug)]
pub struct RustFile {
    pub source: Arc<Source>,
    pub(super) items: Vec<Item>,
    pub(super) imports: Vec<Import>,
    pub(super) macros: Vec<(String, Traits)>,
    /// The string literals that name a shader file, in any language.
    pub shader_paths: Vec<String>,
}

impl RustFile {
    pub fn scan(source: &Arc<Source>) -> Result<Self> {
        let scanned = contain("syn", &source.path, || {
            let unparsed = |error: syn::Error| {
                Diagnostic::warning(
                    Code::LayoutRustSyntax,
                    format!("this Rust file does not parse: {error}"),
                )
                .at(source.span(error.span().byte_range()), "")
                .help("its structs are left out until it does")
            };
            // A `#!` line is no Rust. Blanking it keeps the offsets.
            let is_script = source.text.starts_with("#!") && !source.text.starts_with("#![");
            let tokens = if is_script {
                format!("//{}", &source.text[2..]).parse()
            } else {
                source.text.parse()
            };
            let tokens: TokenStream = tokens.map_err(|error| unparsed(syn::Error::from(error)))?;
            let shader_paths = survey(source, tokens.clone())?;
            let file = Self {
                source: source.clone(),
                items: vec![],
                imports: vec![],
                macros: vec![],
                shader_paths,
            };
            let mut scanner = Scanner {
                file,
                scope: vec![],
                in_macro: None,
            };
            scanner.visit_file(&syn::parse2(tokens).map_err(unparsed)?);
            Ok(scanner.file)
        });
        // The library keeps a copy of each text that it has seen on this thread.
        proc_macro2::extra::invalidate_current_thread_spans();
        scanned
    }
}

/// Refuses what would overflow syn's stack, and collects the names of shader files on the way.
fn survey(source: &Arc<Source>, tokens: TokenStream) -> Result<Vec<String>> {
    struct Level {
        tokens: proc_macro2::token_stream::IntoIter,
        outer: usize,
        chain: usize,
        open_angles: usize,
        after_block: bool,
    }
    let level = |tokens: TokenStream, outer| Level {
        tokens: tokens.into_iter(),
        outer,
        chain: 0,
        open_angles: 0,
        after_block: false,
    };
    let mut shader_paths = vec![];
    let mut levels = vec![level(tokens, 0)];
    while let Some(top) = levels.last_mut() {
        let Some(token) = top.tokens.next() else {
            levels.pop();
            continue;
        };
        let goes_on = matches!(&token, TokenTree::Ident(word) if word == "else" || word == "as")
            || matches!(&token, TokenTree::Punct(punct) if punct.as_char() != '#');
        if std::mem::take(&mut top.after_block) && !goes_on {
            (top.chain, top.open_angles) = (0, 0);
        }
        top.chain += 1;
        let depth = top.outer + top.chain + top.open_angles;
        if depth > LONGEST_CHAIN {
            return Err(Diagnostic::warning(
                Code::LayoutRustLimit,
                format!("this Rust file nests or chains more than {LONGEST_CHAIN} tokens"),
            )
            .at(source.span(token.span().byte_range()), "")
            .help("its structs are left out; split the expression, or pass `--exclude`"));
        }
        match token {
            TokenTree::Group(group) => {
                top.after_block = group.delimiter() == Delimiter::Brace;
                levels.push(level(group.stream(), depth + 4));
            }
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' => (top.chain, top.open_angles) = (0, 0),
                ',' | '#' => top.chain = 0,
                '<' | '|' => top.open_angles += 1,
                '>' => top.open_angles = top.open_angles.saturating_sub(1),
                _ => {}
            },
            TokenTree::Literal(literal) => {
                let text = &source.text[literal.span().byte_range()];
                let extension = text
                    .strip_suffix('"')
                    .and_then(|path| path.rsplit_once('.'))
                    .unwrap_or_default()
                    .1;
                if [
                    "wgsl", "wesl", "spv", "glsl", "vert", "frag", "comp", "hlsl", "metal",
                ]
                .contains(&extension)
                {
                    shader_paths.push(text.trim_matches('"').into());
                }
            }
            TokenTree::Ident(_) => {}
        }
    }
    Ok(shader_paths)
}

struct Scanner {
    file: RustFile,
    scope: Vec<String>,
    in_macro: Option<String>,
}

impl Scanner {
    fn add(&mut self, ident: &syn::Ident, generics: &syn::Generics, definition: Definition) {
        let parameter = |parameter: &syn::GenericParam| match parameter {
            syn::GenericParam::Type(p) => Some((
                name_of(&p.ident),
                p.default.as_ref().map(|(_, ty)| Argument::Type(ty.into())),
            )),
            syn::GenericParam::Const(p) => Some((
                name_of(&p.ident),
                p.default.as_ref().map(|(_, n)| Argument::Const(n.into())),
            )),
            syn::GenericParam::Lifetime(_) => None,
        };
        self.file.items.push(Item {
            name: name_of(ident),
            span: ident.span().byte_range(),
            scope: self.scope.clone(),
            parameters: generics.params.iter().filter_map(parameter).collect(),
            definition,
        });
    }

    fn within(&mut self, name: String, visit: impl FnOnce(&mut Self)) {
        self.scope.push(name);
        visit(self);
        self.scope.pop();
    }

    fn add_imports(&mut self, tree: &syn::UseTree, mut path: Vec<String>, public: bool) {
        let (ident, name) = match tree {
            syn::UseTree::Path(step) => {
                path.push(name_of(&step.ident));
                return self.add_imports(&step.tree, path, public);
            }
            syn::UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.add_imports(tree, path.clone(), public));
            }
            syn::UseTree::Glob(_) => {
                return self.file.imports.push(Import {
                    path,
                    name: None,
                    public,
                });
            }
            syn::UseTree::Name(leaf) => (&leaf.ident, None),
            syn::UseTree::Rename(leaf) => (&leaf.ident, Some(name_of(&leaf.rename))),
        };
        path.extend((ident != "self").then(|| name_of(ident)));
        self.file.imports.push(Import {
            name: name.or(path.last().cloned()),
            path,
            public,
        });
    }

    /// A macro's input need not be Rust, so each `struct Name { .. }` in it is cut out and parsed alone.
    fn add_structs_in(&mut self, tokens: TokenStream) {
        let mut since_last_item: Vec<TokenTree> = vec![];
        for token in tokens {
            since_last_item.push(token.clone());
            match token {
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                    let item = std::mem::take(&mut since_last_item);
                    let is_struct = item
                        .iter()
                        .any(|token| matches!(token, TokenTree::Ident(word) if word == "struct"));
                    match is_struct.then(|| syn::parse2(item.into_iter().collect())) {
                        Some(Ok(item)) => self.visit_item_struct(&item),
                        _ => self.add_structs_in(group.stream()),
                    }
                }
                TokenTree::Punct(punct) if punct.as_char() == ';' => since_last_item.clear(),
                _ => {}
            }
        }
    }
}

fn field((index, field): (usize, &syn::Field)) -> Field {
    let ty_span = field.ty.span().byte_range();
    Field {
        name: field.ident.as_ref().map_or(index.to_string(), name_of),
        span: field
            .ident
            .as_ref()
            .map_or(ty_span.clone(), |ident| ident.span().byte_range()),
        ty: (&field.ty).into(),
        ty_span,
        size: attributes::number(&field.attrs, "size"),
        align: attributes::number(&field.attrs, "align"),
        binding: attributes::number(&field.attrs, "uniform"),
        conditional: attributes::is_conditional(&field.attrs),
    }
}

impl Visit<'_> for Scanner {
    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        let in_macro = self.in_macro.clone();
        let traits = Traits::of(&item.attrs);
        if attributes::mentions(&item.attrs, "derive", "AsBindGroup") && !traits.encase {
            // Bevy gathers the fields that share a `#[uniform(n)]` into one encase struct.
            let binding = |field: &syn::Field| attributes::number(&field.attrs, "uniform");
            let bindings: std::collections::BTreeSet<_> =
                item.fields.iter().filter_map(binding).collect();
            for wanted in bindings {
                let fields = item
                    .fields
                    .iter()
                    .enumerate()
                    .filter(|(_, f)| binding(f) == Some(wanted))
                    .map(field)
                    .collect();
                let traits = Traits {
                    encase: true,
                    ..Traits::default()
                };
                self.add(
                    &item.ident,
                    &item.generics,
                    Definition::Struct(Struct {
                        traits,
                        fields,
                        in_macro: None,
                    }),
                );
            }
            return;
        }
        let fields = item.fields.iter().enumerate().map(field).collect();
        self.add(
            &item.ident,
            &item.generics,
            Definition::Struct(Struct {
                traits,
                fields,
                in_macro,
            }),
        );
    }

    fn visit_item_type(&mut self, item: &syn::ItemType) {
        self.add(
            &item.ident,
            &item.generics,
            Definition::Alias((&*item.ty).into()),
        );
    }

    fn visit_item_enum(&mut self, item: &syn::ItemEnum) {
        let plain = item
            .variants
            .iter()
            .all(|variant| variant.fields.is_empty());
        let ty = match attributes::integer_repr(&item.attrs) {
            Some(integer) if plain => Type::Path {
                segments: vec![integer],
                arguments: vec![],
            },
            _ => Type::Unsupported("an enum with no integer `repr`"),
        };
        self.add(&item.ident, &item.generics, Definition::Alias(ty));
    }

    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        self.add(
            &item.ident,
            &item.generics,
            Definition::Const((&*item.expr).into()),
        );
    }

    fn visit_impl_item_const(&mut self, item: &syn::ImplItemConst) {
        self.add(
            &item.ident,
            &item.generics,
            Definition::Const((&item.expr).into()),
        );
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_imports(
            &item.tree,
            vec![],
            !matches!(item.vis, syn::Visibility::Inherited),
        );
    }

    fn visit_item_extern_crate(&mut self, item: &syn::ItemExternCrate) {
        if let Some((_, name)) = &item.rename {
            self.file.imports.push(Import {
                path: vec![name_of(&item.ident)],
                name: Some(name_of(name)),
                public: true,
            });
        }
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let only_in_tests = attributes::mentions(&item.attrs, "cfg", "test")
            && !attributes::mentions(&item.attrs, "cfg", "not");
        if !only_in_tests {
            self.within(name_of(&item.ident), |scanner| {
                visit::visit_item_mod(scanner, item)
            });
        }
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.within(name_of(&item.sig.ident), |scanner| {
            visit::visit_item_fn(scanner, item)
        });
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.within(name_of(&item.sig.ident), |scanner| {
            visit::visit_impl_item_fn(scanner, item)
        });
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        let name = match (&*item.self_ty).into() {
            Type::Path { mut segments, .. } => segments.pop().unwrap_or_default(),
            _ => String::new(),
        };
        self.within(name, |scanner| visit::visit_item_impl(scanner, item));
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        match &item.ident {
            Some(name) => self
                .file
                .macros
                .push((name_of(name), Traits::of_macro(item.mac.tokens.clone()))),
            None => self.visit_macro(&item.mac),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.in_macro = call.path.segments.last().map(|last| name_of(&last.ident));
        self.add_structs_in(call.tokens.clone());
        self.in_macro = None;
    }
}
