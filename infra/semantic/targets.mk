.PHONY: test-model

# Fetches the default model of semantic search from the model hub (480 MB, once), and tries it.
test-model: install
	$(BIN)/pytest tests/semantic/on_the_hub.py
