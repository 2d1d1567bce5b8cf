{{/* The operator finds its own objects by name, so names do not follow the release. */}}
{{- define "holdfast.workload" -}}
{{ eq .Values.mode "cluster" | ternary "holdfast-operator" "holdfast-hub" }}
{{- end }}

{{- define "holdfast.selector" -}}
app.kubernetes.io/name: holdfast
app.kubernetes.io/component: {{ eq .Values.mode "cluster" | ternary "operator" "hub" }}
{{- end }}

{{/* A name, and the namespace and labels that go with it. Takes (list $ NAME COMPONENT). */}}
{{- define "holdfast.metadata" -}}
{{- $root := index . 0 -}}
name: {{ index . 1 }}
namespace: {{ $root.Release.Namespace }}
labels:
  app.kubernetes.io/name: holdfast
  app.kubernetes.io/component: {{ index . 2 }}
  app.kubernetes.io/instance: {{ $root.Release.Name | quote }}
{{- end }}

{{- define "holdfast.image" -}}
{{ .Values.image.repository | default (eq .Values.mode "cluster" | ternary "holdfast" "holdfast-hub") }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* Not empty if the hub is a control plane with its own etcd. */}}
{{- define "holdfast.onVolume" -}}
{{ if and (eq .Values.mode "control-plane") (not .Values.controlPlane.etcd) }}true{{ end }}
{{- end }}

{{- define "holdfast.replicas" -}}
{{ if kindIs "invalid" .Values.replicas }}{{ empty (include "holdfast.onVolume" .) | ternary 2 1 }}{{ else }}{{ int .Values.replicas }}{{ end }}
{{- end }}
