//! Shows the first ten messages about some files: `cargo run --example first_errors PATH...`

use bunraku_check::{Checker, Selection};
use bunraku_model::Dialect;
use bunraku_project::fleet::Workers;
use bunraku_project::messages;

fn main() {
    let selection = Selection::of(std::env::args().skip(1).collect());
    let checker = Checker::new(selection, Dialect::default());
    let checked = checker.check(&Workers::default());
    for message in checked.messages.iter().take(10) {
        print!("{}", String::from_utf8_lossy(&messages::human(message, &[], false)));
    }
    println!("{} errors in {} files", checked.errors(), checked.files);
}
