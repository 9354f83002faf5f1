# These reach the scripts through the environment, unexpanded, so that they stay text.
override IMAGE := $(value IMAGE)
override KEY := $(value KEY)
override KREW_URL := $(value KREW_URL)
export IMAGE KEY KREW_URL

RUN := cargo run --quiet --locked
PACKAGE := $(RUN) --package package --
GRAMMAR := $(RUN) --example settings-grammar
PLUGIN := crates/kubectl-guard
SOURCES := $(shell find src crates -path $(PLUGIN) -prune -o -type f -print) Cargo.toml Cargo.lock scripts/build-wasm.sh scripts/wasm-target.sh

.PHONY: demo test test-cluster test-reproducible lint bench fuzz generate krew push sign clean
.DELETE_ON_ERROR:

annotated-policy.wasm: policy.wasm policy-metadata.yml $(wildcard tools/package/src/*.rs)
	$(PACKAGE) annotate $< policy-metadata.yml $@

policy.wasm: $(SOURCES)
	scripts/build-wasm.sh operator-guard $@

demo: annotated-policy.wasm
	@$(RUN) --package demo

# The tools are built apart, or their features would change the dependencies of the module's crates.
# e2e-tests goes last, because it ends with the line that sums up what was skipped.
test: annotated-policy.wasm
	cargo test --locked --workspace --exclude demo --exclude e2e-tests --exclude package
	cargo test --locked --package package
	$(GRAMMAR) | $(PACKAGE) check
	cargo test --locked --manifest-path $(PLUGIN)/Cargo.toml
	cargo test --locked --package e2e-tests

test-cluster: annotated-policy.wasm
	cluster-tests/run.sh

test-reproducible:
	scripts/check-reproducible.sh

lint:
	scripts/lint.sh

target/annotated-%.wasm: tools/%/src/lib.rs tools/%/Cargo.toml Cargo.toml Cargo.lock policy-metadata.yml
	@mkdir -p target
	scripts/build-wasm.sh $* target/$*.wasm
	$(PACKAGE) annotate target/$*.wasm policy-metadata.yml $@

bench: annotated-policy.wasm target/annotated-noop-policy.wasm target/annotated-patch-policy.wasm
	@$(RUN) --package e2e-tests --bin bench

fuzz:
	fuzz/run.sh

generate:
	$(GRAMMAR) | $(PACKAGE) generate

krew:
	@scripts/krew.sh

push: annotated-policy.wasm
	@scripts/push.sh

sign:
	@scripts/sign.sh

clean:
	rm -rf target fuzz/target $(PLUGIN)/target policy.wasm annotated-policy.wasm
