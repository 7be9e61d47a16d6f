//! Names from GLSL, HLSL and older WGSL, and what to write in their place.

/// What WGSL has for a name of another language.
pub enum Equivalent {
    /// WGSL has the same thing under this name.
    Renamed(String),
    /// WGSL does the job with this name, but its arguments or types may differ.
    Similar(&'static str),
    /// WGSL does the job in another way, which this sentence describes.
    Advice(&'static str),
}

/// This is `None` for a name that no other language is known to have.
pub fn equivalent(name: &str) -> Option<Equivalent> {
    if let Some(ty) = wgsl_type(name) {
        Some(Equivalent::Renamed(ty))
    } else if let Some(new_name) = renamed(name) {
        Some(Equivalent::Renamed(new_name.into()))
    } else if let Some(new_name) = similar(name) {
        Some(Equivalent::Similar(new_name))
    } else {
        advice(name).map(Equivalent::Advice)
    }
}

fn renamed(name: &str) -> Option<&'static str> {
    Some(match name {
        "lerp" => "mix",
        "frac" => "fract",
        "rsqrt" | "inversesqrt" => "inverseSqrt",
        "dFdx" | "ddx" => "dpdx",
        "dFdy" | "ddy" => "dpdy",
        "mad" => "fma",
        "faceforward" => "faceForward",
        "smoothStep" => "smoothstep",
        "roundEven" => "round",
        "bitCount" | "countbits" => "countOneBits",
        "findMSB" | "firstbithigh" => "firstLeadingBit",
        "findLSB" | "firstbitlow" => "firstTrailingBit",
        "barrier" | "GroupMemoryBarrierWithGroupSync" => "workgroupBarrier",
        "SamplerState" => "sampler",
        // These are values of `@builtin`, and an address space.
        "frag_coord" => "position",
        "vertex_idx" | "vertex_id" => "vertex_index",
        "instance_idx" | "instance_id" => "instance_index",
        "local_invocation_idx" => "local_invocation_index",
        "push_constant" => "immediate",
        _ => return None,
    })
}

fn similar(name: &str) -> Option<&'static str> {
    Some(match name {
        "texture" | "texture2D" | "tex2D" => "textureSample",
        "textureLod" | "tex2Dlod" => "textureSampleLevel",
        "textureGrad" => "textureSampleGrad",
        "texelFetch" | "imageLoad" => "textureLoad",
        "imageStore" => "textureStore",
        "textureSize" | "imageSize" => "textureDimensions",
        "floatBitsToUint" | "asuint" => "bitcast<u32>",
        "floatBitsToInt" | "asint" => "bitcast<i32>",
        "uintBitsToFloat" | "intBitsToFloat" | "asfloat" => "bitcast<f32>",
        "InterlockedAdd" => "atomicAdd",
        "Texture2D" => "texture_2d<f32>",
        _ => return None,
    })
}

fn advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "mod" => {
            "GLSL's `mod(x, y)` is `x - y * floor(x / y)`; `x % y` differs from it for \
             negative numbers"
        }
        "fmod" => "write `x % y`",
        "mul" => "multiply with `*`",
        "inverse" => "WGSL has no `inverse`: pass the inverse in a uniform, or write the function",
        "isNan" | "isnan" | "isInf" | "isinf" | "isFinite" | "isNormal" => {
            "WGSL has no such test: look at `bitcast<u32>(x)`"
        }
        "lessThan" | "lessThanEqual" | "greaterThan" | "greaterThanEqual" | "equal"
        | "notEqual" => "compare vectors with operators, as in `a < b`",
        "ignore" => "WGSL no longer has `ignore(x)`: write `_ = x;`",
        "void" => "a function that returns nothing has no `->` and no type",
        "sampler2D" => "WGSL keeps the two apart: declare a `texture_2d<f32>` and a `sampler`",
        "gl_FragCoord" => "give the entry point a parameter `@builtin(position) position: vec4f`",
        "gl_Position" => "return it from the entry point, with `-> @builtin(position) vec4f`",
        "gl_FragColor" => "return it from the entry point, with `-> @location(0) vec4f`",
        "gl_VertexID" | "gl_VertexIndex" => {
            "give the entry point a parameter `@builtin(vertex_index) index: u32`"
        }
        "gl_InstanceID" | "gl_InstanceIndex" => {
            "give the entry point a parameter `@builtin(instance_index) index: u32`"
        }
        "gl_GlobalInvocationID" => {
            "give the entry point a parameter `@builtin(global_invocation_id) id: vec3u`"
        }
        _ => return None,
    })
}

/// WGSL's spelling of a swizzle in GLSL's letters for texture coordinates, `stpq`.
pub fn wgsl_swizzle(swizzle: &str) -> Option<String> {
    let wgsl_letter = |letter| match letter {
        's' => Some('x'),
        't' => Some('y'),
        'p' => Some('z'),
        'q' => Some('w'),
        _ => None,
    };
    swizzle.chars().map(wgsl_letter).collect()
}

/// WGSL's name for a scalar, vector or matrix type of GLSL or HLSL.
pub fn wgsl_type(name: &str) -> Option<String> {
    // `float4x4` has the family `float` and the size `4x4`.
    let size_start = name.find(|c: char| c.is_ascii_digit());
    let (family, size) = name.split_at(size_start.unwrap_or(name.len()));
    // The suffix is what follows `vec3` in the name of a vector of that scalar.
    let (scalar, suffix) = match family {
        "float" | "vec" | "mat" => ("f32", "f"),
        "int" | "ivec" => ("i32", "i"),
        "uint" | "uvec" => ("u32", "u"),
        "half" => ("f16", "h"),
        "double" | "dvec" => ("f64", "<f64>"),
        "bool" | "bvec" => ("bool", "<bool>"),
        _ => return None,
    };
    let needs_size = family.ends_with("vec") || family == "mat";
    let is_float = scalar.starts_with('f');
    match size.as_bytes() {
        [] if !needs_size => Some(scalar.into()),
        [b'2'..=b'4'] if family == "mat" => Some(format!("mat{size}x{size}f")),
        [b'2'..=b'4'] => Some(format!("vec{size}{suffix}")),
        [b'2'..=b'4', b'x', b'2'..=b'4'] if is_float => Some(format!("mat{size}{suffix}")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_get_their_wgsl_names() {
        let names = [
            ("int", "i32"),
            ("uint2", "vec2u"),
            ("ivec4", "vec4i"),
            ("half3", "vec3h"),
            ("bvec2", "vec2<bool>"),
            ("mat3", "mat3x3f"),
            ("float4x4", "mat4x4f"),
        ];
        for (foreign, wgsl) in names {
            assert_eq!(wgsl_type(foreign).as_deref(), Some(wgsl), "{foreign}");
        }
    }

    #[test]
    fn other_names_are_no_types() {
        for name in ["vec", "mat", "float5", "int2x2", "integer"] {
            assert_eq!(wgsl_type(name), None, "{name}");
        }
    }
}
