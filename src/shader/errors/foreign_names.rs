//! Names from GLSL, HLSL and older WGSL, and what to write in their place.

/// The names that WGSL has under another.
const RENAMED: &[(&[&str], &str)] = &[
    (&["lerp"], "mix"),
    (&["frac"], "fract"),
    (&["rsqrt", "inversesqrt"], "inverseSqrt"),
    (&["dFdx", "ddx"], "dpdx"),
    (&["dFdy", "ddy"], "dpdy"),
    (&["mad"], "fma"),
    (&["faceforward"], "faceForward"),
    (&["smoothStep"], "smoothstep"),
    (&["roundEven"], "round"),
    (&["texture", "texture2D", "tex2D"], "textureSample"),
    (&["textureLod", "tex2Dlod"], "textureSampleLevel"),
    (&["textureGrad"], "textureSampleGrad"),
    (&["texelFetch", "imageLoad"], "textureLoad"),
    (&["imageStore"], "textureStore"),
    (&["textureSize", "imageSize"], "textureDimensions"),
    (&["floatBitsToUint", "asuint"], "bitcast<u32>"),
    (&["floatBitsToInt", "asint"], "bitcast<i32>"),
    (
        &["uintBitsToFloat", "intBitsToFloat", "asfloat"],
        "bitcast<f32>",
    ),
    (&["bitCount", "countbits"], "countOneBits"),
    (&["findMSB", "firstbithigh"], "firstLeadingBit"),
    (&["findLSB", "firstbitlow"], "firstTrailingBit"),
    (
        &["barrier", "GroupMemoryBarrierWithGroupSync"],
        "workgroupBarrier",
    ),
    (&["InterlockedAdd"], "atomicAdd"),
    (&["SamplerState"], "sampler"),
    (&["Texture2D"], "texture_2d<f32>"),
    // Values of `@builtin`, and an address space.
    (&["frag_coord"], "position"),
    (&["vertex_idx", "vertex_id"], "vertex_index"),
    (&["instance_idx", "instance_id"], "instance_index"),
    (&["local_invocation_idx"], "local_invocation_index"),
    (&["push_constant"], "immediate"),
];

/// The names for which WGSL has another way.
const OTHER_WAYS: &[(&[&str], &str)] = &[
    (
        &["mod"],
        "GLSL's `mod(x, y)` is `x - y * floor(x / y)`; `x % y` differs from it for negative numbers",
    ),
    (&["fmod"], "write `x % y`"),
    (&["mul"], "multiply with `*`"),
    (
        &["inverse"],
        "WGSL has no `inverse`: pass the inverse in a uniform, or write the function",
    ),
    (
        &["isNan", "isnan", "isInf", "isinf", "isFinite", "isNormal"],
        "WGSL has no such test: look at `bitcast<u32>(x)`",
    ),
    (
        &[
            "lessThan",
            "lessThanEqual",
            "greaterThan",
            "greaterThanEqual",
            "equal",
            "notEqual",
        ],
        "compare vectors with operators, as in `a < b`",
    ),
    (
        &["ignore"],
        "WGSL no longer has `ignore(x)`: write `_ = x;`",
    ),
    (
        &["void"],
        "a function that returns nothing has no `->` and no type",
    ),
    (
        &["sampler2D"],
        "WGSL keeps the two apart: declare a `texture_2d<f32>` and a `sampler`",
    ),
    (
        &["gl_FragCoord"],
        "give the entry point a parameter `@builtin(position) position: vec4f`",
    ),
    (
        &["gl_Position"],
        "return it from the entry point, with `-> @builtin(position) vec4f`",
    ),
    (
        &["gl_FragColor"],
        "return it from the entry point, with `-> @location(0) vec4f`",
    ),
    (
        &["gl_VertexID", "gl_VertexIndex"],
        "give the entry point a parameter `@builtin(vertex_index) index: u32`",
    ),
    (
        &["gl_InstanceID", "gl_InstanceIndex"],
        "give the entry point a parameter `@builtin(instance_index) index: u32`",
    ),
    (
        &["gl_GlobalInvocationID"],
        "give the entry point a parameter `@builtin(global_invocation_id) id: vec3u`",
    ),
];

/// The help for a name that WGSL does not know, if another language does.
pub fn help_for(name: &str) -> Option<String> {
    let find = |table: &[(&[&str], &str)]| {
        table
            .iter()
            .find(|(names, _)| names.contains(&name))
            .map(|(_, answer)| answer.to_string())
    };
    match wgsl_type(name).or_else(|| find(RENAMED)) {
        Some(wgsl) => Some(format!("did you mean `{wgsl}`?")),
        None => find(OTHER_WAYS),
    }
}

/// WGSL's name for a scalar, vector or matrix type of GLSL or HLSL.
pub fn wgsl_type(name: &str) -> Option<String> {
    let (family, size) = name.split_at(
        name.find(|c: char| c.is_ascii_digit())
            .unwrap_or(name.len()),
    );
    let scalar = match family {
        "float" | "vec" | "mat" => "f32",
        "int" | "ivec" => "i32",
        "uint" | "uvec" => "u32",
        "half" => "f16",
        "double" | "dvec" => "f64",
        "bool" | "bvec" => "bool",
        _ => return None,
    };
    let suffix = match scalar {
        "f16" => "h".into(),
        "f64" | "bool" => format!("<{scalar}>"),
        _ => scalar[..1].to_owned(),
    };
    let is_side = |side: &str| ["2", "3", "4"].contains(&side);
    match size.split_once('x') {
        None if size.is_empty() && !family.ends_with("vec") && family != "mat" => {
            Some(scalar.into())
        }
        None if is_side(size) && family == "mat" => Some(format!("mat{size}x{size}f")),
        None if is_side(size) => Some(format!("vec{size}{suffix}")),
        Some((a, b)) if is_side(a) && is_side(b) && scalar.starts_with('f') => {
            Some(format!("mat{size}{suffix}"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_get_their_wgsl_names() {
        let names = [
            "int", "uint2", "ivec4", "half3", "bvec2", "mat3", "float4x4",
        ]
        .map(|name| wgsl_type(name).unwrap());
        assert_eq!(
            names,
            [
                "i32",
                "vec2u",
                "vec4i",
                "vec3h",
                "vec2<bool>",
                "mat3x3f",
                "mat4x4f"
            ]
        );
    }

    #[test]
    fn other_names_are_no_types() {
        assert_eq!(
            ["vec", "mat", "float5", "int2x2", "integer"].map(wgsl_type),
            [const { None }; 5]
        );
    }
}
