//! The kinds of diagnostic. Users see their names, as in `error[wgsl-syntax]`, and
//! scripts rely on those names.

/// Declares the enum, its list and its names from one table, so that none can miss a row.
macro_rules! codes {
    ($($(#[$doc:meta])+ $variant:ident = $name:literal,)+) => {
        /// What kind of mistake a diagnostic is about.
        ///
        /// A code says nothing of severity: some codes occur both as errors and as
        /// warnings. Later releases may add codes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])+ $variant,)+
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name that users see, such as `wgsl-syntax`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }
    };
}

codes! {
    /// The shader's file is empty, or holds only white space.
    WgslEmpty = "wgsl-empty",
    /// The parser refuses the shader: for its syntax, for a name that is unknown or
    /// declared twice, or for the types in an expression.
    WgslSyntax = "wgsl-syntax",
    /// The shader parses, but the validator finds that it breaks a rule of WGSL.
    WgslInvalid = "wgsl-invalid",
    /// A WESL import cannot be resolved.
    Import = "import",
    /// An annotation in a comment is misspelt, malformed or misplaced, and does nothing.
    Annotation = "annotation",
    /// A `// @show` comment marks nothing that can be shown.
    Show = "show",
    /// A stage cannot be built with the values of its overrides.
    Override = "override",
    /// The shader has no entry point to run, or lacks the one that a pass names.
    NoEntryPoint = "no-entry-point",
    /// No pass gives a picture to show.
    NoPicture = "no-picture",
    /// What a stage writes does not fit the next stage, or the picture that it draws.
    StageInterface = "stage-interface",
    /// Two declarations of a binding disagree, or its type does not fit its contents.
    Binding = "binding",
    /// The shader is valid, but uses a kind of resource that wgslive cannot supply.
    Unsupported = "unsupported",
    /// A loop did not end within its budget, or the driver may cut it short.
    EndlessLoop = "endless-loop",
    /// The config, or the arguments of an annotation, cannot be parsed.
    ConfigSyntax = "config-syntax",
    /// The config has a key that is unknown or repeated.
    ConfigKey = "config-key",
    /// A value in the config has the wrong type.
    ConfigType = "config-type",
    /// A value in the config is not allowed, or names something that does not exist.
    ConfigValue = "config-value",
    /// Something in the config has no effect.
    ConfigUnused = "config-unused",
    /// The config's file was deleted while it was in use.
    ConfigGone = "config-gone",
    /// A mesh or an image cannot be used, in whole or in part.
    Asset = "asset",
    /// A file does not exist.
    FileMissing = "file-missing",
    /// A file exists and cannot be read.
    FileUnreadable = "file-unreadable",
    /// A file is not text.
    FileEncoding = "file-encoding",
    /// A file or a scene is past one of wgslive's own limits.
    Limit = "limit",
    /// The shader or the scene needs a feature or a limit that the device lacks, or the
    /// device refuses it for another reason.
    Device = "device",
    /// The device was lost, usually because the driver reset the GPU.
    DeviceLost = "device-lost",
    /// The GPU has too little memory.
    GpuMemory = "gpu-memory",
    /// The output of `render` cannot be written.
    Output = "output",
    /// A WGSL struct and its Rust partner have different bytes.
    LayoutMismatch = "layout-mismatch",
    /// A Rust type breaks a rule of the uniform address space.
    LayoutUniform = "layout-uniform",
    /// naga and the WGSL specification put a field at different offsets, because of an
    /// `@align` inside the field's type.
    LayoutAlign = "layout-align",
    /// The type of a buffer in the shader breaks a layout rule of its address space.
    LayoutRule = "layout-rule",
    /// A Rust struct does not match, but it is not certain that it is the partner.
    LayoutDoubt = "layout-doubt",
    /// A struct cannot be measured, and so was not compared.
    LayoutUnjudged = "layout-unjudged",
    /// The shader has no struct, or none of the name that was asked for.
    LayoutMissing = "layout-missing",
    /// The user asked for a pair of structs, and one side of it cannot be found.
    LayoutPair = "layout-pair",
    /// No struct was compared at all.
    LayoutNothing = "layout-nothing",
    /// No Rust struct can be written for a WGSL one.
    LayoutEmit = "layout-emit",
    /// A Rust file cannot be parsed.
    LayoutRustSyntax = "layout-rust-syntax",
    /// A Rust file nests too deeply to be parsed, and was left out.
    LayoutRustLimit = "layout-rust-limit",
    /// The paths that were given hold no shader.
    NothingChecked = "nothing-checked",
    /// An argument on the command line is not valid, such as a pattern of `--exclude`.
    Usage = "usage",
    /// wgslive or one of its libraries has panicked on a file.
    Internal = "internal",
}

impl Code {
    /// Whether this is a finding about the bytes of a struct.
    pub(crate) fn is_about_layout(self) -> bool {
        matches!(
            self,
            Self::LayoutMismatch
                | Self::LayoutUniform
                | Self::LayoutAlign
                | Self::LayoutRule
                | Self::LayoutDoubt
                | Self::LayoutUnjudged
                | Self::LayoutMissing
                | Self::LayoutPair
                | Self::LayoutNothing
                | Self::LayoutEmit
                | Self::LayoutRustSyntax
                | Self::LayoutRustLimit
        )
    }

    /// Whether this says that a file cannot be read.
    pub(crate) fn is_about_reading(self) -> bool {
        matches!(
            self,
            Self::FileMissing | Self::FileUnreadable | Self::FileEncoding
        )
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_codes_about_layout_are_those_whose_names_say_so() {
        for code in Code::ALL {
            assert_eq!(
                code.is_about_layout(),
                code.name().starts_with("layout-"),
                "{code}"
            );
        }
    }

    #[test]
    fn no_two_codes_have_the_same_name() {
        let names: std::collections::HashSet<_> =
            Code::ALL.iter().map(|code| code.name()).collect();
        assert_eq!(names.len(), Code::ALL.len());
    }
}
