//! Prints the grammar that `src/settings` declares, for `package generate` and `package check`.
//!
//! It is an example of the policy's crate, so that annotating a module needs no native build of that.

fn main() {
    println!("{}", operator_guard::settings_grammar());
}
