---
# One list of settings is rolled out under a workload, audited, and baked into an image.
{}
