.PHONY: tables

# UPSTREAM names a folder to read in place of GitHub and dl.k8s.io. See docs/releases.md.
tables: setup
	$(RUN) -m scripts.tables $(if $(UPSTREAM),--upstream $(UPSTREAM))
