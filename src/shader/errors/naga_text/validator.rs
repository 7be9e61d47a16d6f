//! Reads the messages of naga's validator that have no wording of our own.

use std::error::Error;

use naga::Module;
use naga::valid::ValidationError;

use super::debug_text;
use crate::shader::errors::Wording;

/// The message of an error's root cause. The causes above that only say where it is.
pub struct ValidatorMessage(String);

impl ValidatorMessage {
    pub fn of(error: &ValidationError) -> Self {
        let mut cause: &dyn Error = error;
        while let Some(deeper) = cause.source() {
            cause = deeper;
        }
        Self(cause.to_string())
    }

    /// The message, without `Debug` text.
    pub fn cleaned(&self, module: &Module) -> Wording {
        Wording::new(debug_text::clean(&self.0, module))
    }

    /// Our wording, if the message is about a capability that the device lacks.
    pub fn missing_capability(&self) -> Option<Wording> {
        // This is the start of both the singular and the plural.
        if !self.0.to_lowercase().contains("capabilit") {
            return None;
        }
        let Some(flags) = self.capability_flags() else {
            return Some(Wording::new(&self.0));
        };
        let feature = flags.to_lowercase().replace('_', " ");
        Some(Wording::new(format!(
            "this needs {feature}, which the device lacks"
        )))
    }

    /// The first word that the message has in backticks.
    pub fn quoted_word(&self) -> Option<&str> {
        self.0.split('`').nth(1)
    }

    /// The `FLOAT64` of `Capabilities(FLOAT64)` or of `Capabilities::FLOAT64`.
    fn capability_flags(&self) -> Option<&str> {
        let (_, rest) = self
            .0
            .split_once("Capabilities(")
            .or_else(|| self.0.split_once("Capabilities::"))?;
        let (flags, _) = rest.split_once([')', '`'])?;
        Some(flags)
    }
}
