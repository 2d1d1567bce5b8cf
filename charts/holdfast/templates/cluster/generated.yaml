{{/* The CRDs are templates because Helm never upgrades what is in crds/. */}}
{{- if eq .Values.mode "cluster" }}
{{- range $path, $_ := .Files.Glob "generated/crd/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
---
{{ toYaml $crd }}
{{- end }}
{{- range $path, $_ := .Files.Glob "generated/rbac/*.yaml" }}
---
{{ $.Files.Get $path | trimPrefix "---\n" }}
{{- end }}
{{- end }}
