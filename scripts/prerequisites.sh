# shellcheck shell=bash
# Sourced by the other scripts. `need` installs what is missing on Debian, and names it elsewhere.

has_library() { PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null | grep -F "$1" >/dev/null; }

lavapipe() { find /usr/share/vulkan/icd.d -name 'lvp_icd*.json' 2>/dev/null | grep -v i686 | head -n 1; }

is_there() {
    case $1 in
        any-vulkan-driver) compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null || compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null ;;
        mesa-vulkan-drivers) [[ -n $(lavapipe) ]] ;;
        libvulkan1) has_library libvulkan.so.1 ;;
        libxkbcommon-x11-0) has_library libxkbcommon-x11.so.0 ;;
        libx11-xcb1) has_library libX11-xcb.so.1 ;;
        libxcursor1) has_library libXcursor.so.1 ;;
        libxi6) has_library libXi.so.6 ;;
        libwayland-egl1) has_library libwayland-egl.so.1 ;;
        libegl1) has_library libEGL.so.1 ;;
        libegl-mesa0) has_library libEGL_mesa.so.0 ;;
        libgl1-mesa-dri) [[ -n $(find /usr/lib* -maxdepth 3 -name swrast_dri.so 2>/dev/null) ]] ;;
        xvfb) command -v Xvfb >/dev/null ;;
        *) command -v "$1" >/dev/null ;;
    esac
}

need() {
    if ! command -v cargo >/dev/null; then
        echo "Rust 1.95 or later is missing; see https://rustup.rs" >&2
        exit 2
    fi
    [[ $(uname) == Linux ]] || return 0
    local missing=() package as_root=()
    for package in "$@"; do
        is_there "$package" || missing+=("${package/any-vulkan-driver/mesa-vulkan-drivers}")
    done
    ((${#missing[@]})) || return 0
    if ! command -v apt-get >/dev/null; then
        echo "Install your system's version of these Debian packages: ${missing[*]}" >&2
        exit 2
    fi
    echo "Installing what is missing: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

need_to_run() { need any-vulkan-driver libvulkan1 libxkbcommon-x11-0 libx11-xcb1 libxcursor1 libxi6; }

# The tests run endless loops, which only a software adapter may be given.
need_to_test() {
    if [[ $(uname) != Linux ]]; then
        echo "The tests need Linux, for lavapipe, Xvfb and sway." >&2
        exit 2
    fi
    local opengl=(libegl1 libegl-mesa0 libgl1-mesa-dri) wayland=(sway grim wtype libwayland-egl1)
    need mesa-vulkan-drivers "${opengl[@]}" xvfb xdotool "${wayland[@]}" ffmpeg
    need_to_run
    VK_ICD_FILENAMES=$(lavapipe)
    export VK_ICD_FILENAMES VK_DRIVER_FILES=$VK_ICD_FILENAMES
    # The same for the tests on OpenGL.
    export LIBGL_ALWAYS_SOFTWARE=1
    # Without it, Mesa prints an error each time that it looks for Wayland.
    export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-/nonexistent}
}
