fn main() -> std::process::ExitCode {
    askgrid::cli::main()
}
