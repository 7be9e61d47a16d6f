fn main() -> std::process::ExitCode {
    wgslive::app::cli::main()
}
