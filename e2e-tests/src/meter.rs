//! Counts a call's instructions and memory. `wasmtime-provider` hides the store that knows them,
//! so this speaks the guest's half of waPC to wasmtime directly.

use std::{
    path::Path,
    sync::LazyLock,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use serde_json::{Map, Value};
use wasmtime_provider::wasmtime::{
    self, Caller, Config, Engine, InstancePre, Linker, Memory, Module, Store,
};

use crate::engine::{Outcome, Responder};

const OPERATION: &[u8] = b"validate";

pub struct Meter(InstancePre<Call>);

/// The built module, compiled once for the whole process.
pub static METER: LazyLock<Meter> = LazyLock::new(|| {
    Meter::load(&crate::module_path()).expect("run `make annotated-policy.wasm` first")
});

pub struct Cost {
    /// wasmtime fuel, from instantiation to the answer.
    pub instructions: u64,
    pub memory_bytes: usize,
    pub time: Duration,
    pub response: Vec<u8>,
}

struct Call {
    payload: Vec<u8>,
    cluster: Responder,
    host_answer: Vec<u8>,
    response: Vec<u8>,
}

impl Call {
    fn new(payload: &[u8], cluster: &Responder) -> Self {
        let (payload, cluster) = (payload.to_vec(), cluster.clone());
        Self { payload, cluster, host_answer: Vec::new(), response: Vec::new() }
    }
}

impl Cost {
    pub fn outcome(&self) -> Result<Outcome> {
        // A policy that answers through the SDK writes null for what it leaves out.
        let mut fields: Map<String, Value> = serde_json::from_slice(&self.response)?;
        fields.retain(|_, value| !value.is_null());
        Ok(serde_json::from_value(fields.into())?)
    }
}

impl Meter {
    pub fn load(module: &Path) -> Result<Self> {
        Self::link(module).map_err(|error| anyhow!("{error:?}"))
    }

    /// Runs `validate` in a fresh instance. A trap is an `Err`.
    pub fn measure(&self, payload: &[u8], cluster: &Responder) -> Result<Cost> {
        self.run(payload, cluster).map_err(|error| anyhow!("{error:?}"))
    }

    fn link(module: &Path) -> wasmtime::Result<Self> {
        let engine = Engine::new(Config::new().consume_fuel(true))?;
        let module = Module::from_file(&engine, module)?;
        let mut linker = Linker::new(&engine);
        linker.func_wrap(
            "wapc",
            "__guest_request",
            |mut caller: Caller<Call>, operation: u32, payload: u32| {
                let (memory, call) = memory_of(&mut caller).data_and_store_mut(&mut caller);
                put(memory, operation, OPERATION);
                put(memory, payload, &call.payload);
            },
        )?;
        linker.func_wrap(
            "wapc",
            "__guest_response",
            |mut caller: Caller<Call>, at: u32, len: u32| {
                let (memory, call) = memory_of(&mut caller).data_and_store_mut(&mut caller);
                call.response = take(memory, at, len).to_vec();
            },
        )?;
        linker.func_wrap("wapc", "__host_call", host_call)?;
        for name in ["__host_response", "__host_error"] {
            linker.func_wrap("wapc", name, |mut caller: Caller<Call>, at: u32| {
                let (memory, call) = memory_of(&mut caller).data_and_store_mut(&mut caller);
                put(memory, at, &call.host_answer);
            })?;
            linker.func_wrap("wapc", &format!("{name}_len"), |caller: Caller<Call>| {
                caller.data().host_answer.len() as u32
            })?;
        }
        // Kubewarden's own policies are built for WASI, from which they seed their hash maps.
        linker.func_wrap("wasi_snapshot_preview1", "random_get", |_: u32, _: u32| 0)?;
        linker.define_unknown_imports_as_traps(&module)?;
        Ok(Self(linker.instantiate_pre(&module)?))
    }

    fn run(&self, payload: &[u8], cluster: &Responder) -> wasmtime::Result<Cost> {
        let call = Call::new(payload, cluster);
        let start = Instant::now();
        let mut store = Store::new(self.0.module().engine(), call);
        store.set_fuel(u64::MAX)?;
        let instance = self.0.instantiate(&mut store)?;
        instance.get_typed_func::<(), ()>(&mut store, "wapc_init")?.call(&mut store, ())?;
        let guest_call = instance.get_typed_func::<(u32, u32), u32>(&mut store, "__guest_call")?;
        guest_call.call(&mut store, (OPERATION.len() as u32, payload.len() as u32))?;
        let time = start.elapsed();
        let instructions = u64::MAX - store.get_fuel()?;
        let memory_bytes =
            instance.get_memory(&mut store, "memory").map_or(0, |it| it.data_size(&store));
        Ok(Cost { instructions, memory_bytes, time, response: store.into_data().response })
    }
}

#[expect(clippy::too_many_arguments, reason = "waPC's signature")]
fn host_call(
    mut caller: Caller<Call>,
    _binding: u32,
    _binding_len: u32,
    _namespace: u32,
    _namespace_len: u32,
    operation: u32,
    operation_len: u32,
    payload: u32,
    payload_len: u32,
) -> wasmtime::Result<u32> {
    let (memory, call) = memory_of(&mut caller).data_and_store_mut(&mut caller);
    let operation = str::from_utf8(take(memory, operation, operation_len))?;
    let answer =
        (call.cluster)(operation, &serde_json::from_slice(take(memory, payload, payload_len))?);
    let succeeded = answer.is_ok();
    call.host_answer = answer.map_or_else(|text| text, |json| json.to_string()).into_bytes();
    Ok(succeeded.into())
}

fn memory_of(caller: &mut Caller<Call>) -> Memory {
    let export = caller.get_export("memory").and_then(|export| export.into_memory());
    export.expect("a waPC guest exports its memory")
}

fn put(memory: &mut [u8], at: u32, bytes: &[u8]) {
    memory[at as usize..][..bytes.len()].copy_from_slice(bytes);
}

fn take(memory: &[u8], at: u32, len: u32) -> &[u8] {
    &memory[at as usize..][..len as usize]
}
