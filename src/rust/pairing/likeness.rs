//! What a WGSL struct and a Rust struct have in common, and how much of that is enough.
//!
//! There are three kinds of evidence: the structs' names ([`Names`]), the fields that
//! they share ([`Share`]), and the shaders that the Rust file loads ([`Loads`]). The
//! weaker one kind is, the more is asked of the others.

use std::collections::HashSet;

use super::profile::Profile;

/// How the names of two structs compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Names {
    Unlike,
    /// One has all the words of the other, as `PointLight` has those of `Light`.
    Overlap,
    /// They differ only in fillers and plurals, as `Lights` and `GpuLight` do.
    SameStem,
    /// They differ only in case and underscores.
    Same,
}

impl Names {
    fn of(wgsl: &Profile, rust: &Profile) -> Self {
        if wgsl.plain_name == rust.plain_name {
            Self::Same
        } else if !wgsl.stem.is_empty() && (wgsl.stem == rust.stem || wgsl.stem == rust.file_stem) {
            Self::SameStem
        } else if wgsl.stem.is_part_of(&rust.stem)
            || rust.stem.is_part_of(&wgsl.stem)
            || wgsl.file_stem.is_part_of(&rust.stem)
            || wgsl.variables.contains(&rust.stem)
        {
            Self::Overlap
        } else {
            Self::Unlike
        }
    }

    /// What the names add to a [score](Likeness::score). Shared fields add as much as
    /// 200, which is far more, because a project often has several structs of one name.
    fn weight(self) -> usize {
        match self {
            Self::Unlike => 0,
            // A shared word decides only between structs whose fields are about as alike.
            Self::Overlap => 20,
            // Rust's name often has a `Gpu` or a `Uniform` that the shader's lacks, so a
            // stem is worth nearly as much as the whole name.
            Self::SameStem => 60,
            Self::Same => 70,
        }
    }
}

/// The fields that two structs share, in percent of the fields of each.
///
/// It takes both figures to tell a struct that is the start of another, which is common,
/// from two structs that are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Share {
    of_shorter: usize,
    of_longer: usize,
}

impl Share {
    fn reaches(self, least: Self) -> bool {
        self.of_shorter >= least.of_shorter && self.of_longer >= least.of_longer
    }
}

/// Names with a shared word make a candidate if half of the shorter struct's fields are
/// shared too.
const CANDIDATE_BY_OVERLAP: Share = Share {
    of_shorter: 50,
    of_longer: 0,
};

/// With unlike names, the shared fields must be most of the shorter struct, and half of
/// the longer one.
const CANDIDATE_BY_FIELDS: Share = Share {
    of_shorter: 75,
    of_longer: 50,
};

/// A name that can be trusted leaves room for many added or renamed fields.
const SURE_BY_TRUSTED_NAME: Share = Share {
    of_shorter: 50,
    of_longer: 0,
};

/// A shared word says less than a name, so half of the longer struct must be shared too.
const SURE_BY_TRUSTED_OVERLAP: Share = Share {
    of_shorter: 60,
    of_longer: 50,
};

/// A name that may be chance needs two thirds of the fields.
const SURE_BY_DOUBTFUL_NAME: Share = Share {
    of_shorter: 66,
    of_longer: 50,
};

/// With no help from the names, the fields must be nearly the same.
const SURE_BY_FIELDS: Share = Share {
    of_shorter: 90,
    of_longer: 75,
};

/// Many structs have one or two fields in common, such as `position` and `color`.
const FEWEST_FIELDS_TO_BE_SURE_BY: usize = 3;

/// What is asked of a struct that has something against it: it seems to be for another
/// shader, or it has no layout attribute.
const MOST_OF_BOTH: Share = Share {
    of_shorter: 75,
    of_longer: 75,
};

/// By how much a doubtful candidate's score must beat that of a nearer one. It is more
/// than a shared word is worth, and less than a shared stem.
const WORTH_OF_NEARNESS: usize = 50;

/// Which shaders a Rust struct's file names in its strings, as in `include_str!`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Loads {
    ThisShader,
    OtherShaders,
    NoShader,
}

/// What the project says about a Rust struct, apart from its likeness.
#[derive(Clone, Copy)]
pub(super) struct Circumstances {
    pub loads: Loads,
    /// Its name is one such as `Params`.
    pub has_generic_name: bool,
    /// The user gave its very file to `--rust`.
    pub is_in_named_file: bool,
}

/// Whether a likeness of names counts for much.
#[derive(Clone, Copy)]
enum Trust {
    /// The Rust file loads the shader, or the name is distinctive.
    Trusted,
    /// The names may be alike by chance.
    Doubtful,
}

/// What two structs have in common.
#[derive(Clone, Copy, Debug)]
pub(super) struct Likeness {
    names: Names,
    shared_fields: usize,
    share: Share,
    has_as_many_fields: bool,
    /// The Rust name, such as `Uniforms`, says only that the struct is for some shader.
    rust_name_says_nothing: bool,
}

impl Likeness {
    pub fn of(wgsl: &Profile, rust: &Profile) -> Self {
        let rust_fields: HashSet<_> = rust.fields.iter().collect();
        // A matrix `turn` may be the columns `turn_0`, `turn_1` and so on.
        let is_in_rust = |field: &&String| {
            rust_fields.contains(field) || rust_fields.contains(&format!("{field}0"))
        };
        // A struct of nothing but padding counts as one field long, to divide by.
        let wgsl_length = wgsl.fields.len().max(1);
        let rust_length = rust.fields.len().max(1);
        let shorter = wgsl_length.min(rust_length);
        let longer = wgsl_length.max(rust_length);
        let shared_fields = wgsl.fields.iter().filter(is_in_rust).count().min(shorter);
        Self {
            names: Names::of(wgsl, rust),
            shared_fields,
            share: Share {
                of_shorter: 100 * shared_fields / shorter,
                of_longer: 100 * shared_fields / longer,
            },
            has_as_many_fields: shorter == longer,
            rust_name_says_nothing: rust.stem.is_empty(),
        }
    }

    /// Orders the candidates for one struct. The higher is the likelier.
    pub fn score(self) -> usize {
        self.share.of_shorter + self.share.of_longer + self.names.weight()
    }

    /// Whether this candidate is better than one that is nearer to the shader.
    pub fn outweighs_nearer(self, nearer: Self) -> bool {
        self.score() > nearer.score() + WORTH_OF_NEARNESS
    }

    pub fn shares_a_field(self) -> bool {
        self.shared_fields > 0
    }

    pub fn shares_most_fields(self) -> bool {
        self.share.reaches(MOST_OF_BOTH)
    }

    /// Whether the Rust struct may be the partner.
    pub fn makes_a_candidate(self, loads: Loads) -> bool {
        let loads_shader = loads == Loads::ThisShader;
        match self.names {
            Names::Same | Names::SameStem => true,
            Names::Overlap => loads_shader || self.share.reaches(CANDIDATE_BY_OVERLAP),
            Names::Unlike if loads_shader && self.rust_name_says_nothing => true,
            Names::Unlike => self.share.reaches(CANDIDATE_BY_FIELDS),
        }
    }

    /// Whether the Rust struct is the partner so surely that a difference is an error.
    ///
    /// `is_name_unique` says whether it is the project's only type of its name. That
    /// takes a search, so it is asked last.
    pub fn is_sure(self, rust: Circumstances, is_name_unique: impl Fn() -> bool) -> bool {
        let is_only_namesake = || self.names == Names::Same && is_name_unique();
        match rust.loads {
            Loads::ThisShader => self.has_enough_fields(Trust::Trusted) || is_only_namesake(),
            Loads::OtherShaders => {
                self.has_enough_fields(Trust::Doubtful) && self.shares_most_fields()
            }
            Loads::NoShader if rust.has_generic_name => self.has_enough_fields(Trust::Doubtful),
            Loads::NoShader => {
                let has_more_than_a_name =
                    self.shares_a_field() || self.has_as_many_fields || rust.is_in_named_file;
                self.has_enough_fields(Trust::Trusted)
                    || (has_more_than_a_name && is_only_namesake())
            }
        }
    }

    fn has_enough_fields(self, trust: Trust) -> bool {
        let least = match (self.names, trust) {
            (Names::Same | Names::SameStem, Trust::Trusted) => SURE_BY_TRUSTED_NAME,
            (Names::Same | Names::SameStem, Trust::Doubtful) => SURE_BY_DOUBTFUL_NAME,
            (Names::Overlap, Trust::Trusted) => SURE_BY_TRUSTED_OVERLAP,
            (Names::Overlap, Trust::Doubtful) | (Names::Unlike, _) => {
                if self.shared_fields < FEWEST_FIELDS_TO_BE_SURE_BY {
                    return false;
                }
                SURE_BY_FIELDS
            }
        };
        self.share.reaches(least)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    /// The profile of a struct that is written as its name and then its fields.
    fn profile(text: &str) -> Profile {
        let mut names = text.split(' ');
        Profile::new(names.next().unwrap(), Path::new("main"), names)
    }

    fn likeness(wgsl: &str, rust: &str) -> Likeness {
        Likeness::of(&profile(wgsl), &profile(rust))
    }

    /// Whether the pair is sure in a project that has another type of the same name.
    fn is_sure(wgsl: &str, rust: &str, loads: Loads) -> bool {
        let circumstances = Circumstances {
            loads,
            has_generic_name: profile(rust).has_generic_name(),
            is_in_named_file: false,
        };
        likeness(wgsl, rust).is_sure(circumstances, || false)
    }

    #[test]
    fn names_are_the_same_share_a_stem_overlap_or_are_unlike() {
        assert_eq!(likeness("Light", "light").names, Names::Same);
        assert_eq!(likeness("Light", "GpuLights").names, Names::SameStem);
        assert_eq!(likeness("Light", "PointLight").names, Names::Overlap);
        assert_eq!(likeness("Light", "Highlight").names, Names::Unlike);
    }

    #[test]
    fn a_variable_speaks_for_its_struct() {
        let wgsl = profile("Block").held_by(&["camera".into()]);
        assert_eq!(Names::of(&wgsl, &profile("CameraUniform")), Names::Overlap);
    }

    #[test]
    fn a_matrix_is_shared_with_its_columns() {
        assert!(likeness("A turn", "B turn_0 turn_1").shares_a_field());
    }

    #[test]
    fn the_same_fields_count_for_more_than_the_same_name() {
        assert!(likeness("Sun a b", "Lamp a b").score() > likeness("Sun a b", "Sun a c").score());
    }

    #[test]
    fn unlike_names_need_most_fields_to_make_a_candidate() {
        assert!(likeness("Sun a b c d", "Lamp a b c x").makes_a_candidate(Loads::NoShader));
        assert!(!likeness("Sun a b c d", "Lamp a b x y").makes_a_candidate(Loads::NoShader));
    }

    #[test]
    fn a_name_that_says_nothing_is_a_candidate_only_where_the_shader_is_loaded() {
        assert!(likeness("Sun a", "Uniforms x").makes_a_candidate(Loads::ThisShader));
        assert!(!likeness("Sun a", "Uniforms x").makes_a_candidate(Loads::NoShader));
    }

    #[test]
    fn a_generic_name_needs_more_fields_than_a_distinctive_one() {
        assert!(is_sure("Sun a b", "Sun a x", Loads::NoShader));
        assert!(!is_sure("Params a b", "Params a x", Loads::NoShader));
    }

    #[test]
    fn a_generic_name_is_trusted_where_the_shader_is_loaded() {
        assert!(is_sure("Params a b", "Params a x", Loads::ThisShader));
    }

    #[test]
    fn a_struct_beside_another_shader_needs_most_fields() {
        assert!(!is_sure("Sun a b c", "Sun a b x", Loads::OtherShaders));
        assert!(is_sure("Sun a b c d", "Sun a b c x", Loads::OtherShaders));
    }

    #[test]
    fn two_fields_alone_are_never_sure() {
        assert!(!is_sure("Sun a b", "Lamp a b", Loads::ThisShader));
        assert!(is_sure("Sun a b c", "Lamp a b c", Loads::ThisShader));
    }
}
