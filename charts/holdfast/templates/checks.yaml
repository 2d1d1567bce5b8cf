{{/* What the schema cannot say, or could only say obscurely. */}}
{{- $plane := .Values.controlPlane }}
{{- if eq .Values.mode "cluster" }}
  {{- if ne .Release.Namespace "holdfast-system" }}
    {{- fail (printf "mode cluster runs in the namespace holdfast-system, not %s: give --namespace holdfast-system" .Release.Namespace) }}
  {{- end }}
  {{- if or $plane.service $plane.volume $plane.etcd }}
    {{- fail "the values under controlPlane need mode=control-plane" }}
  {{- end }}
{{- end }}
{{- if and (eq .Values.mode "control-plane") (eq .Release.Namespace "holdfast-system") }}
  {{- fail "holdfast-system is for mode cluster, and `make undeploy` would delete it with this hub's data: give another --namespace" }}
{{- end }}
{{- if and $plane.volume $plane.etcd }}
  {{- fail "give controlPlane.volume or controlPlane.etcd, not both: a hub with an external etcd has no volume" }}
{{- end }}
{{- if and (include "holdfast.onVolume" .) (gt (include "holdfast.replicas" . | int) 1) }}
  {{- fail "a control plane on a volume has one replica: for more, give controlPlane.etcd.servers" }}
{{- end }}
{{- if and .Values.certManager.issuerRef (not .Values.certManager.enabled) }}
  {{- fail "certManager.issuerRef needs certManager.enabled=true" }}
{{- end }}
{{- range $name, $service := dict "agents.service" .Values.agents.service "controlPlane.service" $plane.service }}
  {{- if and $service.nodePort (eq ($service.type | default "ClusterIP") "ClusterIP") }}
    {{- fail (printf "%s.nodePort needs the type NodePort or LoadBalancer" $name) }}
  {{- end }}
{{- end }}
{{/* The other mode would be another, empty hub, and this one's webhooks would stay with nobody to serve them. */}}
{{- $other := eq .Values.mode "cluster" | ternary (list "StatefulSet" "holdfast-hub") (list "Deployment" "holdfast-operator") }}
{{- if and .Release.IsUpgrade (lookup "apps/v1" (first $other) .Release.Namespace (last $other)) }}
  {{- fail (printf "this release does not run in mode %s, and an upgrade cannot change that: give the mode that it has, or --reuse-values" .Values.mode) }}
{{- end }}
