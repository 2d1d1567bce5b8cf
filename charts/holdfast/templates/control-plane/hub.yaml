{{- define "holdfast.hub" -}}
{{- $etcd := .Values.controlPlane.etcd -}}
args:
- start
- --data-dir=/data
- --log-to-stderr
- --hub-port=6443
- --external-hostname=holdfast-hub.{{ .Release.Namespace }}.svc
{{- if not .Values.hubURL }}
- --hub-url=https://holdfast-hub.{{ .Release.Namespace }}.svc:{{ .Values.controlPlane.service.port | default 6443 }}
{{- end }}
- --kubeconfig-secret=holdfast-kubeconfig
- --metrics-reviewer=host
- --agent-url={{ .Values.agents.url | default (printf "https://holdfast-agents.%s.svc:%d" .Release.Namespace (int .Values.agents.service.port)) }}
- --agent-bind-address=:8443
{{- if $etcd }}
- --etcd-servers={{ join "," $etcd.servers }}
- --credentials-secret=holdfast-credentials
- --leader-elect
- --kubelet-advertise-address=$(POD_IP)
{{- end }}
{{- if $etcd.tlsSecret }}
- --etcd-cafile=/etc/holdfast/etcd/ca.crt
- --etcd-certfile=/etc/holdfast/etcd/tls.crt
- --etcd-keyfile=/etc/holdfast/etcd/tls.key
{{- end }}
ports:
- {name: api, containerPort: 6443}
requests: {cpu: 500m, memory: 1Gi}
volumeMounts:
- {name: data, mountPath: /data}
{{- if $etcd.tlsSecret }}
- {name: etcd, mountPath: /etc/holdfast/etcd, readOnly: true}
{{- end }}
volumes:
{{- if $etcd }}
- {name: data, emptyDir: {}}
{{- end }}
{{- with $etcd.tlsSecret }}
- {name: etcd, secret: {secretName: {{ quote . }}}}
{{- end }}
{{- end }}

{{- if eq .Values.mode "control-plane" }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "holdfast.metadata" (list . "holdfast-hub" "hub") | nindent 2 }}
spec:
  replicas: {{ include "holdfast.replicas" . }}
  serviceName: holdfast-metrics
  # In order, a replica that cannot start would keep a corrected one from replacing it.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "holdfast.selector" . | nindent 6 }}
  template: {{- include "holdfast.podTemplate" (dict "root" . "own" (include "holdfast.hub" . | fromYaml)) | nindent 4 }}
  {{- if include "holdfast.onVolume" . }}
  {{- $volume := .Values.controlPlane.volume }}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests: {storage: {{ $volume.size | default "8Gi" }}}
      {{- if hasKey $volume "storageClass" }}
      storageClassName: {{ quote $volume.storageClass }}
      {{- end }}
  {{- end }}
{{- end }}
