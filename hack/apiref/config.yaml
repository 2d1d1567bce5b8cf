# For crd-ref-docs, which `make docs` runs with the templates beside this file.
processor:
  ignoreTypes: ["List$"]
  ignoreFields: ["TypeMeta$"]
render:
  kubernetesVersion: "1.34"
