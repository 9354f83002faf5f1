#![no_main]

use operator_guard_fuzz::{EDITOR, are_valid, config_map, reconciles, update};
use serde_json::json;

// One line each for keep, release, follow and a pin.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.split('\n').map(|line| Some(line).filter(|line| !line.is_empty()));
    let [keep, release, follow, pin] = [(); 4].map(|()| lines.next().flatten());
    let settings = json!({"configMaps": [{"name": "demo", "follow": [follow], "pins": pin.map(|pin| json!({pin: 7}))}]});
    if !are_valid(&settings) {
        return;
    }
    let mut stored =
        update(&settings, &config_map(1), &config_map(2), EDITOR).unwrap_or(config_map(1));
    for (command, paths) in [("operator-guard/keep", keep), ("operator-guard/release", release)] {
        let mut sent = stored.clone();
        sent["metadata"]["annotations"][command] = paths.into();
        stored = update(&settings, &stored, &sent, EDITOR).unwrap_or(stored);
        reconciles(&settings, &stored);
    }
});
