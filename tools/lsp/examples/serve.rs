//! A language server on standard input and output whose values are those of one fixed node:
//! `cargo run --example serve web1.example.com`

use bunraku_lsp::{Settings, serve_stdio};

fn main() -> bunraku_model::Result<()> {
    let mut settings = Settings::default();
    settings.node = std::env::args().nth(1);
    // Values that cannot be decrypted here get stand-ins, so that the compile goes on.
    settings.project.placeholders = true;
    serve_stdio(settings)
}
