fn main() -> std::process::ExitCode {
    wgslive::cli::main()
}
