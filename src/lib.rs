//! A Kubewarden policy that keeps people's edits from operators, inherits required labels, and
//! reports missing prerequisites when a workload is applied.
//!
//! The product is the wasm module. [`validate`] and [`validate_settings`] are its two calls, open
//! to native tests and fuzzers, which bring their own [`Cluster`]. The plugin reads settings through
//! [`GuardEntry`] and [`LabelRules`].

#![warn(missing_docs)]

mod admission;
mod cluster;
mod guard;
mod kinds;
mod labels;
mod patch;
mod prerequisites;
mod report;
mod request;
mod selector;
mod settings;
mod wording;
mod workload;
mod write;

use merge::glob;

pub use admission::{validate, validate_settings};
pub use cluster::{Access, Cluster, Decision, ObjectQuery};

#[cfg(not(target_arch = "wasm32"))]
pub use self::{
    guard::GuardEntry,
    labels::{LabelFault, LabelFinding, LabelRules, LabelSource, LabelTrial},
    settings::Field,
    settings::settings_grammar,
};
#[cfg(not(target_arch = "wasm32"))]
pub use ::guard::writers::{EDIT_MANAGER, UPGRADE_MANAGER};

/// Registers the calls. waPC runs this on every fresh instance, that is, for every request.
#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    use wapc_guest::register_function;

    claim_statics();
    register_function("validate", |payload| Ok(validate(payload, &cluster::Host)));
    register_function("validate_settings", |payload| Ok(validate_settings(payload)));
    register_function("protocol_version", kubewarden_policy_sdk::protocol_version_guest);
}

/// An instance shares the pages of its statics with the module's image until it writes to them. Where
/// it reads one first, as a lock does, the write must then interrupt the server's other threads to
/// unmap that page, which costs 20 µs.
#[cfg(target_arch = "wasm32")]
fn claim_statics() {
    use std::sync::atomic::{AtomicBool, Ordering};

    // The linker keeps statics that start as zero apart from the others.
    static WITH_VALUE: AtomicBool = AtomicBool::new(true);
    static ZEROED: AtomicBool = AtomicBool::new(false);
    for part in [&WITH_VALUE, &ZEROED] {
        std::hint::black_box(part).store(true, Ordering::Relaxed);
    }
}
