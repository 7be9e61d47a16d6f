//! The kinds of diagnostic. Users see their names, as in `error[wgsl-syntax]`, and scripts rely on them.

/// Declares the enum, its list and its names from one table, so that none can miss a row.
macro_rules! codes {
    ($($(#[$doc:meta])+ $variant:ident = $name:literal,)+) => {
        /// What kind of mistake a diagnostic is about.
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
    /// The shader's file has no code in it.
    WgslEmpty = "wgsl-empty",
    /// The shader cannot be parsed.
    WgslSyntax = "wgsl-syntax",
    /// The shader parses, and breaks a rule of WGSL.
    WgslInvalid = "wgsl-invalid",
    /// An import cannot be resolved.
    Import = "import",
    /// An annotation in a comment does nothing.
    Annotation = "annotation",
    /// A `// @show` comment marks nothing that can be shown.
    Show = "show",
    /// A stage cannot be built with the values of its overrides.
    Override = "override",
    /// The shader lacks the entry point that a pass needs.
    NoEntryPoint = "no-entry-point",
    /// No pass gives a picture to show.
    NoPicture = "no-picture",
    /// The inputs and outputs of two stages do not fit.
    StageInterface = "stage-interface",
    /// A binding cannot be given what it asks for.
    Binding = "binding",
    /// The shader is valid, and wgslive cannot run it.
    Unsupported = "unsupported",
    /// A loop did not end within its budget.
    EndlessLoop = "endless-loop",
    /// The config is not RON or JSON.
    ConfigSyntax = "config-syntax",
    /// The config has a key that is unknown or repeated.
    ConfigKey = "config-key",
    /// A value in the config has the wrong type.
    ConfigType = "config-type",
    /// A value in the config is not one of those allowed.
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
    /// Something is past one of wgslive's own limits.
    Limit = "limit",
    /// The shader or the scene needs more than the device has.
    Device = "device",
    /// The GPU was reset.
    DeviceLost = "device-lost",
    /// The GPU has too little memory.
    GpuMemory = "gpu-memory",
    /// A picture cannot be written.
    Output = "output",
    /// A WGSL struct and its Rust partner have different bytes.
    LayoutMismatch = "layout-mismatch",
    /// A Rust type breaks a rule of the uniform address space.
    LayoutUniform = "layout-uniform",
    /// naga lays a struct out otherwise than the specification does.
    LayoutAlign = "layout-align",
    /// A struct breaks a layout rule of WGSL.
    LayoutRule = "layout-rule",
    /// A Rust struct that may be the partner does not match.
    LayoutDoubt = "layout-doubt",
    /// A struct cannot be measured, and so was not compared.
    LayoutUnjudged = "layout-unjudged",
    /// There is no struct of the name that was asked for.
    LayoutMissing = "layout-missing",
    /// A pair that the user has named cannot be made.
    LayoutPair = "layout-pair",
    /// No struct was compared at all.
    LayoutNothing = "layout-nothing",
    /// No Rust struct can be written for a WGSL one.
    LayoutEmit = "layout-emit",
    /// A Rust file cannot be parsed.
    LayoutRustSyntax = "layout-rust-syntax",
    /// A Rust file is past a limit, and was left out.
    LayoutRustLimit = "layout-rust-limit",
    /// The paths that were given hold no shader.
    NothingChecked = "nothing-checked",
    /// The command line asks for something that cannot be done.
    Usage = "usage",
    /// wgslive or one of its libraries has failed.
    Internal = "internal",
}

impl Code {
    /// Whether it is a finding about the bytes of a struct.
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

    /// Whether it says that a file cannot be read.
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
}
