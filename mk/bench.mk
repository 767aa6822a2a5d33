# BENCH="scale gate" chooses benchmarks. Run them on an otherwise idle machine.
BENCH ?= round_trips playbook joined without_python scale gate ignition fleet sources

bench: lab-setup
	for name in $(BENCH); do $(RUN) bench/$$name.py || exit; done
