{{- if .Values.certManager.enabled }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "holdfast.metadata" (list . "holdfast" "certificate") | nindent 2 }}
spec:
  secretName: holdfast-certificate
  dnsNames:
  - holdfast-metrics.{{ .Release.Namespace }}.svc
  {{- if eq .Values.mode "cluster" }}
  - holdfast-webhook.{{ .Release.Namespace }}.svc
  {{- end }}
  issuerRef: {{- .Values.certManager.issuerRef | default (dict "name" "holdfast") | toYaml | nindent 4 }}
{{- if not .Values.certManager.issuerRef }}
---
# An authority stands between, so that a renewal does not change what the hub must trust.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "holdfast.metadata" (list . "holdfast" "certificate") | nindent 2 }}
spec:
  ca: {secretName: holdfast-authority}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "holdfast.metadata" (list . "holdfast-authority" "certificate") | nindent 2 }}
spec:
  secretName: holdfast-authority
  commonName: holdfast-authority
  isCA: true
  duration: 87600h
  issuerRef: {name: holdfast-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "holdfast.metadata" (list . "holdfast-self-signed" "certificate") | nindent 2 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
