# Written by TestRecord. Do not edit.
# TEST ONLY: every key and token here was made for this test, is public, and guards nothing.
/registry/clusterrolebindings/holdfast-operator:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    annotations:
      workload.kcp.io/manifest-digest: af9eb6c468fd0832
    creationTimestamp: "2026-12-30T06:38:16Z"
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/manifest-digest: {}
        f:roleRef: {}
        f:subjects: {}
      manager: holdfast-install
      operation: Apply
      time: "2026-12-30T06:38:16Z"
    name: holdfast-operator
    uid: f7cb1a6a-0897-4151-a672-aaf1bbeebdfe
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: holdfast-operator
  subjects:
  - kind: ServiceAccount
    name: holdfast-operator
    namespace: holdfast-system
/registry/clusterroles/holdfast-metrics-reader:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      workload.kcp.io/manifest-digest: c9204374a679186b
    creationTimestamp: "2026-12-30T06:38:16Z"
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/manifest-digest: {}
        f:rules: {}
      manager: holdfast-install
      operation: Apply
      time: "2026-12-30T06:38:16Z"
    name: holdfast-metrics-reader
    uid: eb077718-82a2-43e5-a1e6-4c87e293651f
  rules:
  - nonResourceURLs:
    - /metrics
    verbs:
    - get
/registry/clusterroles/holdfast-operator:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      workload.kcp.io/manifest-digest: 45f3adc8aa244ae5
    creationTimestamp: "2026-12-30T06:38:16Z"
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/manifest-digest: {}
        f:rules: {}
      manager: holdfast-install
      operation: Apply
      time: "2026-12-30T06:38:16Z"
    name: holdfast-operator
    uid: 00f20df5-9e5c-4027-9657-a93fe8171674
  rules:
  - apiGroups:
    - ""
    resources:
    - events
    - persistentvolumes
    - pods
    verbs:
    - create
    - delete
  - apiGroups:
    - ""
    resources:
    - namespaces
    verbs:
    - create
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - ""
    resources:
    - nodes
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - ""
    resources:
    - nodes/status
    verbs:
    - patch
  - apiGroups:
    - ""
    resources:
    - pods/binding
    - pods/eviction
    - serviceaccounts/token
    verbs:
    - create
  - apiGroups:
    - ""
    resources:
    - secrets
    verbs:
    - create
    - delete
    - get
  - apiGroups:
    - '*'
    resources:
    - '*'
    verbs:
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - admissionregistration.k8s.io
    resourceNames:
    - holdfast
    resources:
    - mutatingwebhookconfigurations
    - validatingwebhookconfigurations
    verbs:
    - create
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - admissionregistration.k8s.io
    resourceNames:
    - holdfast-nodes
    resources:
    - validatingadmissionpolicies
    - validatingadmissionpolicybindings
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
    - watch
  - apiGroups:
    - apiextensions.k8s.io
    resources:
    - customresourcedefinitions
    verbs:
    - create
    - get
    - list
    - update
    - watch
  - apiGroups:
    - apps
    resources:
    - replicasets
    verbs:
    - create
    - delete
  - apiGroups:
    - authentication.k8s.io
    resources:
    - tokenreviews
    verbs:
    - create
  - apiGroups:
    - authorization.k8s.io
    resources:
    - subjectaccessreviews
    verbs:
    - create
  - apiGroups:
    - batch
    resources:
    - jobs
    verbs:
    - create
    - delete
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - create
    - patch
  - apiGroups:
    - events.k8s.io
    resources:
    - events
    verbs:
    - create
    - patch
  - apiGroups:
    - storage.k8s.io
    resources:
    - storageclasses
    verbs:
    - create
    - delete
  - apiGroups:
    - workload.kcp.io
    resources:
    - apiexports
    verbs:
    - create
    - get
    - list
    - watch
  - apiGroups:
    - workload.kcp.io
    resources:
    - apiexports/status
    - assignments/status
    - placements/status
    - synctargets/status
    - workspaces/status
    verbs:
    - update
  - apiGroups:
    - workload.kcp.io
    resources:
    - apiresourceschemas
    verbs:
    - create
    - delete
    - get
    - list
    - watch
  - apiGroups:
    - workload.kcp.io
    resources:
    - assignments
    verbs:
    - create
    - delete
    - get
    - list
    - update
    - watch
  - apiGroups:
    - workload.kcp.io
    resources:
    - placements
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - workload.kcp.io
    resources:
    - synctargets
    verbs:
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - workload.kcp.io
    resources:
    - workspaces
    verbs:
    - bind
    - create
    - get
    - list
    - patch
    - watch
/registry/clusterroles/holdfast-workspace-admin:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      kubernetes.io/description: Adds targets to a workspace and places it. Bind it
        in each of the workspace's namespaces.
      workload.kcp.io/manifest-digest: e7bb6295ff2497ed
    creationTimestamp: "2026-12-30T06:38:16Z"
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:kubernetes.io/description: {}
            f:workload.kcp.io/manifest-digest: {}
        f:rules: {}
      manager: holdfast-install
      operation: Apply
      time: "2026-12-30T06:38:16Z"
    name: holdfast-workspace-admin
    uid: 1a9aec0b-913c-4b27-827e-21db9075e807
  rules:
  - apiGroups:
    - workload.kcp.io
    resources:
    - synctargets
    - placements
    - apiexports
    verbs:
    - get
    - list
    - watch
    - create
    - update
    - patch
    - delete
    - deletecollection
    - bind
  - apiGroups:
    - workload.kcp.io
    resources:
    - synctargets/status
    verbs:
    - patch
  - apiGroups:
    - workload.kcp.io
    resources:
    - assignments
    - apiresourceschemas
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - secrets
    verbs:
    - get
    - list
    - watch
    - create
    - update
    - patch
    - delete
  - apiGroups:
    - ""
    resources:
    - namespaces
    - pods
    - events
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - replicasets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - batch
    resources:
    - jobs
    verbs:
    - get
    - list
    - watch
/registry/clusterroles/holdfast-workspace-browser:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      kubernetes.io/description: Sees the tree of workspaces, as the command line
        must. Bind it for the whole hub.
      workload.kcp.io/manifest-digest: ff29b83ea098166a
    creationTimestamp: "2026-12-30T06:38:16Z"
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:kubernetes.io/description: {}
            f:workload.kcp.io/manifest-digest: {}
        f:rules: {}
      manager: holdfast-install
      operation: Apply
      time: "2026-12-30T06:38:16Z"
    name: holdfast-workspace-browser
    uid: a182dca4-b8ab-4800-acf9-61a757f8bc74
  rules:
  - apiGroups:
    - workload.kcp.io
    resources:
    - workspaces
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - list
/registry/clusterroles/holdfast-workspace-user:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    annotations:
      kubernetes.io/description: Sees where a workspace runs and why, but no Secret.
        Bind it in the workspace's home.
      workload.kcp.io/manifest-digest: 8b306e5c1efabcf5
    creationTimestamp: "2026-12-30T06:38:16Z"
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:kubernetes.io/description: {}
            f:workload.kcp.io/manifest-digest: {}
        f:rules: {}
      manager: holdfast-install
      operation: Apply
      time: "2026-12-30T06:38:16Z"
    name: holdfast-workspace-user
    uid: d419aadf-53c4-4456-b4d7-abc2773501ba
  rules:
  - apiGroups:
    - workload.kcp.io
    resources:
    - synctargets
    - placements
    - apiexports
    - assignments
    - apiresourceschemas
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - namespaces
    - events
    verbs:
    - get
    - list
    - watch
/registry/configmaps/default/kube-root-ca.crt:
  apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBdTCCARqgAwIBAgIUHS0QWdrSUEcMwiuFSlt3mPTDeqgwCgYIKoZIzj0EAwIw
      FzEVMBMGA1UEAxMMaG9sZGZhc3QtaHViMCAXDTcwMDEwMTAwMDAwMFoYDzk5OTkx
      MjMxMjM1OTU5WjAXMRUwEwYDVQQDEwxob2xkZmFzdC1odWIwWTATBgcqhkjOPQIB
      BggqhkjOPQMBBwNCAAR/GTDjIN5w+Nd/mdUFJafSOzLS/bZo5yv5zP6P63EaT2wv
      6HTFFVE4O0BGcYmEpuD8yrZNV6bU6jndmHjH4Zi6o0IwQDAOBgNVHQ8BAf8EBAMC
      AgQwDwYDVR0TAQH/BAUwAwEB/zAdBgNVHQ4EFgQUJhjWKlPUhan1WXK5j/sTMHbA
      4H8wCgYIKoZIzj0EAwIDSQAwRgIhAMM6LlRClN6yfVt4xhFreaqVsVIixpwmBhQc
      5IKYXeDzAiEAsopjh76gMrtvaKzYanAa+65EjRpXCQgD0ND82UHxjOE=
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes.io/description: Contains a CA bundle that can be used to verify the
        kube-apiserver when using internal endpoints such as the internal service
        IP or kubernetes.default.svc. No other usage is guaranteed across distributions
        of Kubernetes clusters.
    creationTimestamp: "2026-12-30T06:38:18Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:ca.crt: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubernetes.io/description: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:18Z"
    name: kube-root-ca.crt
    namespace: default
    uid: 6efee046-cf47-4129-8c90-bdce46808b50
/registry/configmaps/default/notes:
  apiVersion: v1
  data:
    edition: first
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"edition":"first"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"notes","namespace":"default"}}
    creationTimestamp: "2026-12-30T06:38:30Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:edition: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-30T06:38:30Z"
    name: notes
    namespace: default
    uid: 2bbb35c3-b6fe-41f1-888a-005f4e9e60da
/registry/configmaps/holdfast-compute/kube-root-ca.crt:
  apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBdTCCARqgAwIBAgIUHS0QWdrSUEcMwiuFSlt3mPTDeqgwCgYIKoZIzj0EAwIw
      FzEVMBMGA1UEAxMMaG9sZGZhc3QtaHViMCAXDTcwMDEwMTAwMDAwMFoYDzk5OTkx
      MjMxMjM1OTU5WjAXMRUwEwYDVQQDEwxob2xkZmFzdC1odWIwWTATBgcqhkjOPQIB
      BggqhkjOPQMBBwNCAAR/GTDjIN5w+Nd/mdUFJafSOzLS/bZo5yv5zP6P63EaT2wv
      6HTFFVE4O0BGcYmEpuD8yrZNV6bU6jndmHjH4Zi6o0IwQDAOBgNVHQ8BAf8EBAMC
      AgQwDwYDVR0TAQH/BAUwAwEB/zAdBgNVHQ4EFgQUJhjWKlPUhan1WXK5j/sTMHbA
      4H8wCgYIKoZIzj0EAwIDSQAwRgIhAMM6LlRClN6yfVt4xhFreaqVsVIixpwmBhQc
      5IKYXeDzAiEAsopjh76gMrtvaKzYanAa+65EjRpXCQgD0ND82UHxjOE=
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes.io/description: Contains a CA bundle that can be used to verify the
        kube-apiserver when using internal endpoints such as the internal service
        IP or kubernetes.default.svc. No other usage is guaranteed across distributions
        of Kubernetes clusters.
    creationTimestamp: "2026-12-30T06:38:23Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:ca.crt: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubernetes.io/description: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:23Z"
    name: kube-root-ca.crt
    namespace: holdfast-compute
    uid: 55b20d41-4173-48c3-826f-f39a9933d8c5
/registry/configmaps/holdfast-system/holdfast-agent-endpoint:
  apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBfjCCASSgAwIBAgIUKabCQ/PUtgWbPKxkpvfY1UombvgwCgYIKoZIzj0EAwIw
      HDEaMBgGA1UEAxMRaG9sZGZhc3QtYWdlbnQtY2EwIBcNNzAwMTAxMDAwMDAwWhgP
      OTk5OTEyMzEyMzU5NTlaMBwxGjAYBgNVBAMTEWhvbGRmYXN0LWFnZW50LWNhMFkw
      EwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE6Cw3p3/CVuWEhOI186NZrE+W/vfpijNv
      z7YBGZLxG5VJzfhfbti0Hl4ar1thf10XhJydA/XOYXsJ9Vc/oMStqKNCMEAwDgYD
      VR0PAQH/BAQDAgIEMA8GA1UdEwEB/wQFMAMBAf8wHQYDVR0OBBYEFN2nsSwPJgkP
      myXGbxbYjE6H2wI6MAoGCCqGSM49BAMCA0gAMEUCIFsgcAfob/GdsKg/n0fldkPZ
      NwtRjDMPAfqk0956BR6eAiEA9Xwrw1xjV5YqRcL7CRxr0GVvQhiWup7wFXRx4Kcg
      mdA=
      -----END CERTIFICATE-----
    server: https://127.0.0.1:18850
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-30T06:38:22Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:ca.crt: {}
          f:server: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:22Z"
    name: holdfast-agent-endpoint
    namespace: holdfast-system
    uid: 0ff57061-7958-4294-a843-119a39f9c837
/registry/configmaps/holdfast-system/holdfast-history:
  apiVersion: v1
  data:
    ledger: '{"counts":{"1798612700809348":5}}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-30T06:38:32Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:ledger: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:46Z"
    name: holdfast-history
    namespace: holdfast-system
    uid: e483e261-1d44-44b6-9558-fc1d196a346c
/registry/configmaps/holdfast-system/kube-root-ca.crt:
  apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBdTCCARqgAwIBAgIUHS0QWdrSUEcMwiuFSlt3mPTDeqgwCgYIKoZIzj0EAwIw
      FzEVMBMGA1UEAxMMaG9sZGZhc3QtaHViMCAXDTcwMDEwMTAwMDAwMFoYDzk5OTkx
      MjMxMjM1OTU5WjAXMRUwEwYDVQQDEwxob2xkZmFzdC1odWIwWTATBgcqhkjOPQIB
      BggqhkjOPQMBBwNCAAR/GTDjIN5w+Nd/mdUFJafSOzLS/bZo5yv5zP6P63EaT2wv
      6HTFFVE4O0BGcYmEpuD8yrZNV6bU6jndmHjH4Zi6o0IwQDAOBgNVHQ8BAf8EBAMC
      AgQwDwYDVR0TAQH/BAUwAwEB/zAdBgNVHQ4EFgQUJhjWKlPUhan1WXK5j/sTMHbA
      4H8wCgYIKoZIzj0EAwIDSQAwRgIhAMM6LlRClN6yfVt4xhFreaqVsVIixpwmBhQc
      5IKYXeDzAiEAsopjh76gMrtvaKzYanAa+65EjRpXCQgD0ND82UHxjOE=
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes.io/description: Contains a CA bundle that can be used to verify the
        kube-apiserver when using internal endpoints such as the internal service
        IP or kubernetes.default.svc. No other usage is guaranteed across distributions
        of Kubernetes clusters.
    creationTimestamp: "2026-12-30T06:38:18Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:ca.crt: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubernetes.io/description: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:18Z"
    name: kube-root-ca.crt
    namespace: holdfast-system
    uid: 26809de5-d9a5-48de-9086-b0b22746093d
/registry/configmaps/kiosk/kube-root-ca.crt:
  apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBdTCCARqgAwIBAgIUHS0QWdrSUEcMwiuFSlt3mPTDeqgwCgYIKoZIzj0EAwIw
      FzEVMBMGA1UEAxMMaG9sZGZhc3QtaHViMCAXDTcwMDEwMTAwMDAwMFoYDzk5OTkx
      MjMxMjM1OTU5WjAXMRUwEwYDVQQDEwxob2xkZmFzdC1odWIwWTATBgcqhkjOPQIB
      BggqhkjOPQMBBwNCAAR/GTDjIN5w+Nd/mdUFJafSOzLS/bZo5yv5zP6P63EaT2wv
      6HTFFVE4O0BGcYmEpuD8yrZNV6bU6jndmHjH4Zi6o0IwQDAOBgNVHQ8BAf8EBAMC
      AgQwDwYDVR0TAQH/BAUwAwEB/zAdBgNVHQ4EFgQUJhjWKlPUhan1WXK5j/sTMHbA
      4H8wCgYIKoZIzj0EAwIDSQAwRgIhAMM6LlRClN6yfVt4xhFreaqVsVIixpwmBhQc
      5IKYXeDzAiEAsopjh76gMrtvaKzYanAa+65EjRpXCQgD0ND82UHxjOE=
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes.io/description: Contains a CA bundle that can be used to verify the
        kube-apiserver when using internal endpoints such as the internal service
        IP or kubernetes.default.svc. No other usage is guaranteed across distributions
        of Kubernetes clusters.
    creationTimestamp: "2026-12-30T06:38:33Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:ca.crt: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubernetes.io/description: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:33Z"
    name: kube-root-ca.crt
    namespace: kiosk
    uid: 6e31364a-87ae-487c-a2f4-bcf706b5d1a2
/registry/configmaps/kiosk/settings:
  apiVersion: v1
  data:
    edition: first
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"edition":"first"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"settings","namespace":"kiosk"}}
    creationTimestamp: "2026-12-30T06:38:42Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:edition: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-30T06:38:42Z"
    name: settings
    namespace: kiosk
    uid: b50c3fa0-8ea3-4bcd-85f1-77d87c58b958
/registry/configmaps/shop/kube-root-ca.crt:
  apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBdTCCARqgAwIBAgIUHS0QWdrSUEcMwiuFSlt3mPTDeqgwCgYIKoZIzj0EAwIw
      FzEVMBMGA1UEAxMMaG9sZGZhc3QtaHViMCAXDTcwMDEwMTAwMDAwMFoYDzk5OTkx
      MjMxMjM1OTU5WjAXMRUwEwYDVQQDEwxob2xkZmFzdC1odWIwWTATBgcqhkjOPQIB
      BggqhkjOPQMBBwNCAAR/GTDjIN5w+Nd/mdUFJafSOzLS/bZo5yv5zP6P63EaT2wv
      6HTFFVE4O0BGcYmEpuD8yrZNV6bU6jndmHjH4Zi6o0IwQDAOBgNVHQ8BAf8EBAMC
      AgQwDwYDVR0TAQH/BAUwAwEB/zAdBgNVHQ4EFgQUJhjWKlPUhan1WXK5j/sTMHbA
      4H8wCgYIKoZIzj0EAwIDSQAwRgIhAMM6LlRClN6yfVt4xhFreaqVsVIixpwmBhQc
      5IKYXeDzAiEAsopjh76gMrtvaKzYanAa+65EjRpXCQgD0ND82UHxjOE=
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes.io/description: Contains a CA bundle that can be used to verify the
        kube-apiserver when using internal endpoints such as the internal service
        IP or kubernetes.default.svc. No other usage is guaranteed across distributions
        of Kubernetes clusters.
    creationTimestamp: "2026-12-30T06:38:29Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:ca.crt: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubernetes.io/description: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:29Z"
    name: kube-root-ca.crt
    namespace: shop
    uid: 1b5a02bb-d526-4006-b4e4-c5497984669a
/registry/configmaps/shop/settings:
  apiVersion: v1
  data:
    edition: first
  kind: ConfigMap
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","data":{"edition":"first"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"settings","namespace":"shop"}}
    creationTimestamp: "2026-12-30T06:38:30Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:edition: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-30T06:38:30Z"
    name: settings
    namespace: shop
    uid: f8518ef3-47c5-410d-9490-cbc91331011e
/registry/deployments/holdfast-system/holdfast-canary:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      kubernetes.io/description: Runs nothing. Holdfast stops if a controller ever
        gives it a status.
    creationTimestamp: "2026-12-30T06:38:18Z"
    generation: 1
    labels:
      app.kubernetes.io/name: holdfast-canary
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubernetes.io/description: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/name: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:replicas: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:strategy:
            f:rollingUpdate:
              .: {}
              f:maxSurge: {}
              f:maxUnavailable: {}
            f:type: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app.kubernetes.io/name: {}
            f:spec:
              f:containers:
                k:{"name":"none"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:18Z"
    name: holdfast-canary
    namespace: holdfast-system
    uid: e0342646-357a-4557-8c61-c998321a7fe9
  spec:
    progressDeadlineSeconds: 600
    replicas: 0
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app.kubernetes.io/name: holdfast-canary
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app.kubernetes.io/name: holdfast-canary
      spec:
        containers:
        - image: none
          imagePullPolicy: Always
          name: none
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status: {}
/registry/deployments/kiosk/web:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"name":"web","namespace":"kiosk"},"spec":{"replicas":1,"selector":{"matchLabels":{"app":"web"}},"template":{"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"image":"example.com/web:1","name":"main"}]}}}}
    creationTimestamp: "2026-12-30T06:38:42Z"
    generation: 1
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:replicas: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:strategy:
            f:rollingUpdate:
              .: {}
              f:maxSurge: {}
              f:maxUnavailable: {}
            f:type: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-30T06:38:42Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:conditions:
            .: {}
            k:{"type":"Available"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Progressing"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updatedReplicas: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:46Z"
    name: web
    namespace: kiosk
    uid: 946bbd9c-7533-4c67-a719-ee47ba15b0b6
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: web
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: example.com/web:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:46Z"
      lastUpdateTime: "2026-12-30T06:38:46Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-30T06:38:45Z"
      lastUpdateTime: "2026-12-30T06:38:46Z"
      message: ReplicaSet "web-76f49565dd" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
/registry/deployments/shop/web:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"Deployment","metadata":{"annotations":{},"name":"web","namespace":"shop"},"spec":{"replicas":1,"selector":{"matchLabels":{"app":"web"}},"template":{"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"envFrom":[{"configMapRef":{"name":"settings"}},{"secretRef":{"name":"password"}}],"image":"example.com/web:1","name":"main","volumeMounts":[{"mountPath":"/files","name":"files"}]}],"volumes":[{"name":"files","persistentVolumeClaim":{"claimName":"files"}}]}}}}
    creationTimestamp: "2026-12-30T06:38:30Z"
    generation: 1
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:replicas: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:strategy:
            f:rollingUpdate:
              .: {}
              f:maxSurge: {}
              f:maxUnavailable: {}
            f:type: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:envFrom: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    .: {}
                    k:{"mountPath":"/files"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
              f:volumes:
                .: {}
                k:{"name":"files"}:
                  .: {}
                  f:name: {}
                  f:persistentVolumeClaim:
                    .: {}
                    f:claimName: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-30T06:38:30Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:conditions:
            .: {}
            k:{"type":"Available"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Progressing"}:
              .: {}
              f:lastTransitionTime: {}
              f:lastUpdateTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updatedReplicas: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:37Z"
    name: web
    namespace: shop
    uid: d4c6089a-250f-44c9-be5f-aa4d3a621d11
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: web
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - envFrom:
          - configMapRef:
              name: settings
          - secretRef:
              name: password
          image: example.com/web:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /files
            name: files
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: files
          persistentVolumeClaim:
            claimName: files
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:36Z"
      lastUpdateTime: "2026-12-30T06:38:36Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-30T06:38:35Z"
      lastUpdateTime: "2026-12-30T06:38:36Z"
      message: ReplicaSet "web-569cd5bc77" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
/registry/ipaddresses/10.96.0.1:
  apiVersion: networking.k8s.io/v1
  kind: IPAddress
  metadata:
    creationTimestamp: "2026-12-30T06:38:15Z"
    labels:
      ipaddress.kubernetes.io/ip-family: IPv4
      ipaddress.kubernetes.io/managed-by: ipallocator.k8s.io
    managedFields:
    - apiVersion: networking.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:ipaddress.kubernetes.io/ip-family: {}
            f:ipaddress.kubernetes.io/managed-by: {}
        f:spec:
          f:parentRef:
            .: {}
            f:name: {}
            f:namespace: {}
            f:resource: {}
      manager: kube-apiserver
      operation: Update
      time: "2026-12-30T06:38:15Z"
    name: 10.96.0.1
    uid: cdfc4cb8-1a8a-49ca-bf04-db03b9c80f30
  spec:
    parentRef:
      name: kubernetes
      namespace: default
      resource: services
/registry/ipaddresses/10.96.148.121:
  apiVersion: networking.k8s.io/v1
  kind: IPAddress
  metadata:
    creationTimestamp: "2026-12-30T06:38:30Z"
    labels:
      ipaddress.kubernetes.io/ip-family: IPv4
      ipaddress.kubernetes.io/managed-by: ipallocator.k8s.io
    managedFields:
    - apiVersion: networking.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:ipaddress.kubernetes.io/ip-family: {}
            f:ipaddress.kubernetes.io/managed-by: {}
        f:spec:
          f:parentRef:
            .: {}
            f:name: {}
            f:namespace: {}
            f:resource: {}
      manager: kube-apiserver
      operation: Update
      time: "2026-12-30T06:38:30Z"
    name: 10.96.148.121
    uid: 7658cb9f-3410-44d0-818d-38e4f93d0f7d
  spec:
    parentRef:
      name: web
      namespace: shop
      resource: services
/registry/jobs/shop/cleared:
  apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"batch/v1","kind":"Job","metadata":{"annotations":{},"name":"cleared","namespace":"shop"},"spec":{"template":{"spec":{"containers":[{"image":"example.com/cleared:1","name":"main"}],"restartPolicy":"Never"}}}}
      workload.kcp.io/run-on: root/east
    creationTimestamp: "2026-12-30T06:38:30Z"
    generation: 1
    labels:
      batch.kubernetes.io/controller-uid: 52abf8f0-44ea-4e6b-b26b-3c8d3ac8546d
      batch.kubernetes.io/job-name: cleared
      controller-uid: 52abf8f0-44ea-4e6b-b26b-3c8d3ac8546d
      job-name: cleared
    managedFields:
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:backoffLimit: {}
          f:completionMode: {}
          f:completions: {}
          f:manualSelector: {}
          f:parallelism: {}
          f:podReplacementPolicy: {}
          f:suspend: {}
          f:template:
            f:spec:
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-30T06:38:30Z"
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/run-on: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:33Z"
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:completionTime: {}
          f:conditions: {}
          f:ready: {}
          f:startTime: {}
          f:succeeded: {}
          f:terminating: {}
          f:uncountedTerminatedPods: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:36Z"
    name: cleared
    namespace: shop
    uid: 52abf8f0-44ea-4e6b-b26b-3c8d3ac8546d
  spec:
    backoffLimit: 6
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 52abf8f0-44ea-4e6b-b26b-3c8d3ac8546d
    suspend: false
    template:
      metadata:
        labels:
          batch.kubernetes.io/controller-uid: 52abf8f0-44ea-4e6b-b26b-3c8d3ac8546d
          batch.kubernetes.io/job-name: cleared
          controller-uid: 52abf8f0-44ea-4e6b-b26b-3c8d3ac8546d
          job-name: cleared
      spec:
        containers:
        - image: example.com/cleared:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    completionTime: "2026-12-30T06:38:35Z"
    conditions:
    - lastProbeTime: "2026-12-30T06:38:35Z"
      lastTransitionTime: "2026-12-30T06:38:35Z"
      message: Reached expected number of succeeded pods
      reason: CompletionsReached
      status: "True"
      type: SuccessCriteriaMet
    - lastProbeTime: "2026-12-30T06:38:36Z"
      lastTransitionTime: "2026-12-30T06:38:36Z"
      message: Reached expected number of succeeded pods
      reason: CompletionsReached
      status: "True"
      type: Complete
    ready: 0
    startTime: "2026-12-30T06:38:34Z"
    succeeded: 1
    terminating: 0
    uncountedTerminatedPods: {}
/registry/jobs/shop/migrate:
  apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"batch/v1","kind":"Job","metadata":{"annotations":{},"name":"migrate","namespace":"shop"},"spec":{"template":{"spec":{"containers":[{"image":"example.com/migrate:1","name":"main"}],"restartPolicy":"Never"}}}}
      workload.kcp.io/run-on: root/east
    creationTimestamp: "2026-12-30T06:38:30Z"
    generation: 1
    labels:
      batch.kubernetes.io/controller-uid: 065c2f6e-1858-4446-a90f-2e1eb5f5b957
      batch.kubernetes.io/job-name: migrate
      controller-uid: 065c2f6e-1858-4446-a90f-2e1eb5f5b957
      job-name: migrate
    managedFields:
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:backoffLimit: {}
          f:completionMode: {}
          f:completions: {}
          f:manualSelector: {}
          f:parallelism: {}
          f:podReplacementPolicy: {}
          f:suspend: {}
          f:template:
            f:spec:
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-30T06:38:30Z"
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/run-on: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:33Z"
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:completionTime: {}
          f:conditions: {}
          f:ready: {}
          f:startTime: {}
          f:succeeded: {}
          f:terminating: {}
          f:uncountedTerminatedPods: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:37Z"
    name: migrate
    namespace: shop
    uid: 065c2f6e-1858-4446-a90f-2e1eb5f5b957
  spec:
    backoffLimit: 6
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 065c2f6e-1858-4446-a90f-2e1eb5f5b957
    suspend: false
    template:
      metadata:
        labels:
          batch.kubernetes.io/controller-uid: 065c2f6e-1858-4446-a90f-2e1eb5f5b957
          batch.kubernetes.io/job-name: migrate
          controller-uid: 065c2f6e-1858-4446-a90f-2e1eb5f5b957
          job-name: migrate
      spec:
        containers:
        - image: example.com/migrate:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    completionTime: "2026-12-30T06:38:35Z"
    conditions:
    - lastProbeTime: "2026-12-30T06:38:35Z"
      lastTransitionTime: "2026-12-30T06:38:35Z"
      message: Reached expected number of succeeded pods
      reason: CompletionsReached
      status: "True"
      type: SuccessCriteriaMet
    - lastProbeTime: "2026-12-30T06:38:36Z"
      lastTransitionTime: "2026-12-30T06:38:36Z"
      message: Reached expected number of succeeded pods
      reason: CompletionsReached
      status: "True"
      type: Complete
    ready: 0
    startTime: "2026-12-30T06:38:34Z"
    succeeded: 1
    terminating: 0
    uncountedTerminatedPods: {}
/registry/minions/holdfast-east-f69c509f97:
  apiVersion: v1
  kind: Node
  metadata:
    annotations:
      workload.kcp.io/sync-target: default/east
    creationTimestamp: "2026-12-30T06:38:24Z"
    finalizers:
    - workload.kcp.io/sync
    labels:
      node-role.kubernetes.io/holdfast: ""
      node.kubernetes.io/exclude-disruption: "true"
      node.kubernetes.io/exclude-from-external-load-balancers: "true"
      workload.kcp.io/virtual-node: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/sync-target: {}
          f:finalizers:
            .: {}
            v:"workload.kcp.io/sync": {}
          f:labels:
            .: {}
            f:node-role.kubernetes.io/holdfast: {}
            f:node.kubernetes.io/exclude-disruption: {}
            f:node.kubernetes.io/exclude-from-external-load-balancers: {}
            f:workload.kcp.io/virtual-node: {}
        f:spec:
          f:providerID: {}
          f:taints: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:24Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"Ready"}:
              f:lastHeartbeatTime: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
          f:nodeInfo:
            f:kubeletVersion: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:31Z"
    name: holdfast-east-f69c509f97
    uid: 2ea9e3ea-b592-4923-a89c-ffe4c61a5ec4
  spec:
    providerID: holdfast://holdfast-east-f69c509f97
    taints:
    - effect: NoSchedule
      key: workload.kcp.io/virtual-node
  status:
    addresses:
    - address: 127.0.0.1
      type: InternalIP
    allocatable:
      pods: "0"
    capacity:
      pods: "0"
    conditions:
    - lastHeartbeatTime: "2026-12-30T06:38:31Z"
      lastTransitionTime: "2026-12-30T06:38:31Z"
      message: The target answers, and is being synced.
      reason: Ready
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 23117
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
/registry/minions/holdfast-edge-df7947b303:
  apiVersion: v1
  kind: Node
  metadata:
    annotations:
      workload.kcp.io/sync-target: kiosk/edge
    creationTimestamp: "2026-12-30T06:38:41Z"
    finalizers:
    - workload.kcp.io/sync
    labels:
      node-role.kubernetes.io/holdfast: ""
      node.kubernetes.io/exclude-disruption: "true"
      node.kubernetes.io/exclude-from-external-load-balancers: "true"
      workload.kcp.io/virtual-node: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/sync-target: {}
          f:finalizers:
            .: {}
            v:"workload.kcp.io/sync": {}
          f:labels:
            .: {}
            f:node-role.kubernetes.io/holdfast: {}
            f:node.kubernetes.io/exclude-disruption: {}
            f:node.kubernetes.io/exclude-from-external-load-balancers: {}
            f:workload.kcp.io/virtual-node: {}
        f:spec:
          f:providerID: {}
          f:taints: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:41Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"Ready"}:
              f:lastHeartbeatTime: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
          f:nodeInfo:
            f:kubeletVersion: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:53Z"
    name: holdfast-edge-df7947b303
    uid: d035ad0e-6f92-47b2-98d2-76d9e9826fc3
  spec:
    providerID: holdfast://holdfast-edge-df7947b303
    taints:
    - effect: NoSchedule
      key: workload.kcp.io/virtual-node
  status:
    addresses:
    - address: 127.0.0.1
      type: InternalIP
    allocatable:
      pods: "0"
    capacity:
      pods: "0"
    conditions:
    - lastHeartbeatTime: "2026-12-30T06:38:53Z"
      lastTransitionTime: "2026-12-30T06:38:44Z"
      message: The target answers. It is paused, so nothing is written to it.
      reason: Ready
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 23117
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      machineID: ""
      operatingSystem: ""
      osImage: ""
      systemUUID: ""
/registry/mutatingwebhookconfigurations/holdfast:
  apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata:
    creationTimestamp: "2026-12-30T06:38:21Z"
    generation: 1
    managedFields:
    - apiVersion: admissionregistration.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:webhooks:
          k:{"name":"placement.workload.kcp.io"}:
            .: {}
            f:admissionReviewVersions: {}
            f:clientConfig:
              f:caBundle: {}
              f:url: {}
            f:failurePolicy: {}
            f:matchConditions:
              k:{"name":"spec-changes"}:
                .: {}
                f:expression: {}
                f:name: {}
            f:matchPolicy: {}
            f:name: {}
            f:namespaceSelector: {}
            f:objectSelector: {}
            f:reinvocationPolicy: {}
            f:rules: {}
            f:sideEffects: {}
            f:timeoutSeconds: {}
          k:{"name":"synctarget.workload.kcp.io"}:
            .: {}
            f:admissionReviewVersions: {}
            f:clientConfig:
              f:caBundle: {}
              f:url: {}
            f:failurePolicy: {}
            f:matchConditions:
              k:{"name":"connection-changes"}:
                .: {}
                f:expression: {}
                f:name: {}
            f:matchPolicy: {}
            f:name: {}
            f:namespaceSelector: {}
            f:objectSelector: {}
            f:reinvocationPolicy: {}
            f:rules: {}
            f:sideEffects: {}
            f:timeoutSeconds: {}
          k:{"name":"workspace.workload.kcp.io"}:
            .: {}
            f:admissionReviewVersions: {}
            f:clientConfig:
              f:caBundle: {}
              f:url: {}
            f:failurePolicy: {}
            f:matchConditions:
              k:{"name":"spec-changes"}:
                .: {}
                f:expression: {}
                f:name: {}
            f:matchPolicy: {}
            f:name: {}
            f:namespaceSelector: {}
            f:objectSelector: {}
            f:reinvocationPolicy: {}
            f:rules: {}
            f:sideEffects: {}
            f:timeoutSeconds: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:21Z"
    name: holdfast
    uid: 9c349378-f0b8-4a9e-8be9-347d2c393930
  webhooks:
  - admissionReviewVersions:
    - v1
    clientConfig:
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJnRENDQVNhZ0F3SUJBZ0lVVm5XMnZ1TC9HSjRBSDlKeHZYOUF4ZnBmRUs0d0NnWUlLb1pJemowRUF3SXcKSGpFY01Cb0dBMVVFQXhNVGFHOXNaR1poYzNRdGQyVmlhRzl2YXkxallUQWVGdzB5TmpFeU16QXdOVE00TWpGYQpGdzB5TnpFeU16QXdOak00TWpGYU1CNHhIREFhQmdOVkJBTVRFMmh2YkdSbVlYTjBMWGRsWW1odmIyc3RZMkV3CldUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRaHFWNDAvSkwvVFJaRW9pbUlCcWlrZndtWWo1MlAKbWRGUW9BQ2dETHRnRzhVRFg2b3ZBa1pWTk5lb21EVXljWEVCS0s3bCtZMHB3VUJXYURaYWN3Q0VvMEl3UURBTwpCZ05WSFE4QkFmOEVCQU1DQWdRd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVWpRdUVjL25ECnJ5KzE0R2tnTnB3L2FGT3NYaWN3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUlnVE5sZ21hU3NiNnZLOWdOT1NEaUUKYzd5eG1lUUovMngreExXUGVVUnVEcjBDSVFDL1czV1A2czJHamZXOThDZFZXS24wMkpCYS9TaVRXWlRLRDlaYgpQZEpCSkE9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      url: https://127.0.0.1:14044/mutate-workload-kcp-io-v1alpha1-placement
    failurePolicy: Fail
    matchConditions:
    - expression: request.operation != 'UPDATE' || object.?spec != oldObject.?spec
      name: spec-changes
    matchPolicy: Equivalent
    name: placement.workload.kcp.io
    namespaceSelector: {}
    objectSelector: {}
    reinvocationPolicy: Never
    rules:
    - apiGroups:
      - workload.kcp.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - placements
      scope: '*'
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions:
    - v1
    clientConfig:
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJnRENDQVNhZ0F3SUJBZ0lVVm5XMnZ1TC9HSjRBSDlKeHZYOUF4ZnBmRUs0d0NnWUlLb1pJemowRUF3SXcKSGpFY01Cb0dBMVVFQXhNVGFHOXNaR1poYzNRdGQyVmlhRzl2YXkxallUQWVGdzB5TmpFeU16QXdOVE00TWpGYQpGdzB5TnpFeU16QXdOak00TWpGYU1CNHhIREFhQmdOVkJBTVRFMmh2YkdSbVlYTjBMWGRsWW1odmIyc3RZMkV3CldUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRaHFWNDAvSkwvVFJaRW9pbUlCcWlrZndtWWo1MlAKbWRGUW9BQ2dETHRnRzhVRFg2b3ZBa1pWTk5lb21EVXljWEVCS0s3bCtZMHB3VUJXYURaYWN3Q0VvMEl3UURBTwpCZ05WSFE4QkFmOEVCQU1DQWdRd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVWpRdUVjL25ECnJ5KzE0R2tnTnB3L2FGT3NYaWN3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUlnVE5sZ21hU3NiNnZLOWdOT1NEaUUKYzd5eG1lUUovMngreExXUGVVUnVEcjBDSVFDL1czV1A2czJHamZXOThDZFZXS24wMkpCYS9TaVRXWlRLRDlaYgpQZEpCSkE9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      url: https://127.0.0.1:14044/mutate-workload-kcp-io-v1alpha1-synctarget
    failurePolicy: Fail
    matchConditions:
    - expression: request.operation != 'UPDATE' || object.spec.?connection != oldObject.spec.?connection
      name: connection-changes
    matchPolicy: Equivalent
    name: synctarget.workload.kcp.io
    namespaceSelector: {}
    objectSelector: {}
    reinvocationPolicy: Never
    rules:
    - apiGroups:
      - workload.kcp.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - synctargets
      scope: '*'
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions:
    - v1
    clientConfig:
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJnRENDQVNhZ0F3SUJBZ0lVVm5XMnZ1TC9HSjRBSDlKeHZYOUF4ZnBmRUs0d0NnWUlLb1pJemowRUF3SXcKSGpFY01Cb0dBMVVFQXhNVGFHOXNaR1poYzNRdGQyVmlhRzl2YXkxallUQWVGdzB5TmpFeU16QXdOVE00TWpGYQpGdzB5TnpFeU16QXdOak00TWpGYU1CNHhIREFhQmdOVkJBTVRFMmh2YkdSbVlYTjBMWGRsWW1odmIyc3RZMkV3CldUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRaHFWNDAvSkwvVFJaRW9pbUlCcWlrZndtWWo1MlAKbWRGUW9BQ2dETHRnRzhVRFg2b3ZBa1pWTk5lb21EVXljWEVCS0s3bCtZMHB3VUJXYURaYWN3Q0VvMEl3UURBTwpCZ05WSFE4QkFmOEVCQU1DQWdRd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVWpRdUVjL25ECnJ5KzE0R2tnTnB3L2FGT3NYaWN3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUlnVE5sZ21hU3NiNnZLOWdOT1NEaUUKYzd5eG1lUUovMngreExXUGVVUnVEcjBDSVFDL1czV1A2czJHamZXOThDZFZXS24wMkpCYS9TaVRXWlRLRDlaYgpQZEpCSkE9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      url: https://127.0.0.1:14044/mutate-workload-kcp-io-v1alpha1-workspace
    failurePolicy: Fail
    matchConditions:
    - expression: request.operation != 'UPDATE' || object.?spec != oldObject.?spec
      name: spec-changes
    matchPolicy: Equivalent
    name: workspace.workload.kcp.io
    namespaceSelector: {}
    objectSelector: {}
    reinvocationPolicy: Never
    rules:
    - apiGroups:
      - workload.kcp.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - workspaces
      scope: '*'
    sideEffects: None
    timeoutSeconds: 10
/registry/namespaces/default:
  apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T06:38:11Z"
    finalizers:
    - workload.kcp.io/sync
    labels:
      kubernetes.io/metadata.name: default
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: kube-apiserver
      operation: Update
      time: "2026-12-30T06:38:11Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"workload.kcp.io/sync": {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:32Z"
    name: default
    uid: d1477ebc-ca16-4f8c-b651-e74d47c9d830
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/namespaces/holdfast-compute:
  apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T06:38:23Z"
    labels:
      kubernetes.io/metadata.name: holdfast-compute
      workload.kcp.io/workspace: compute
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
            f:workload.kcp.io/workspace: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:23Z"
    name: holdfast-compute
    uid: 7ab246ae-75dc-4299-80f1-3b6a056cd0ec
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/namespaces/holdfast-system:
  apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      workload.kcp.io/manifest-digest: 8e75b2d9db2e2b01
    creationTimestamp: "2026-12-30T06:38:16Z"
    labels:
      kubernetes.io/metadata.name: holdfast-system
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/manifest-digest: {}
      manager: holdfast-install
      operation: Apply
      time: "2026-12-30T06:38:16Z"
    name: holdfast-system
    uid: 26f5002b-c094-4baa-95f3-39a12b2898af
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/namespaces/kiosk:
  apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T06:38:33Z"
    finalizers:
    - workload.kcp.io/sync
    labels:
      kubernetes.io/metadata.name: kiosk
      workload.kcp.io/workspace: kiosk
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"workload.kcp.io/sync": {}
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
            f:workload.kcp.io/workspace: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:44Z"
    name: kiosk
    uid: ca6a3c2a-b437-4748-b7f6-dbb4bfc7eee9
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/namespaces/kube-node-lease:
  apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T06:38:11Z"
    labels:
      kubernetes.io/metadata.name: kube-node-lease
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: kube-apiserver
      operation: Update
      time: "2026-12-30T06:38:11Z"
    name: kube-node-lease
    uid: 18db37e8-0279-4403-81a1-0900630abbb3
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/namespaces/kube-public:
  apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T06:38:11Z"
    labels:
      kubernetes.io/metadata.name: kube-public
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: kube-apiserver
      operation: Update
      time: "2026-12-30T06:38:11Z"
    name: kube-public
    uid: 7bc70bc0-4506-4e56-a765-9649ef1d70e7
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/namespaces/kube-system:
  apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T06:38:11Z"
    labels:
      kubernetes.io/metadata.name: kube-system
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: kube-apiserver
      operation: Update
      time: "2026-12-30T06:38:11Z"
    name: kube-system
    uid: 0d85f5f7-c092-41c0-86be-f8cbd59972fc
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/namespaces/shop:
  apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Namespace","metadata":{"annotations":{},"name":"shop"}}
    creationTimestamp: "2026-12-30T06:38:29Z"
    finalizers:
    - workload.kcp.io/sync
    labels:
      kubernetes.io/metadata.name: shop
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
          f:labels:
            .: {}
            f:kubernetes.io/metadata.name: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-30T06:38:29Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"workload.kcp.io/sync": {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:32Z"
    name: shop
    uid: 64e5215a-ecde-417d-b51b-f35ee9fbaaa4
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/persistentvolumeclaims/shop/files:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"PersistentVolumeClaim","metadata":{"annotations":{},"name":"files","namespace":"shop"},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}}}}
    creationTimestamp: "2026-12-30T06:38:30Z"
    finalizers:
    - kubernetes.io/pvc-protection
    - workload.kcp.io/sync
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:accessModes: {}
          f:resources:
            f:requests:
              .: {}
              f:storage: {}
          f:volumeMode: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-30T06:38:30Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            v:"workload.kcp.io/sync": {}
        f:spec:
          f:volumeName: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:35Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:accessModes: {}
          f:capacity:
            .: {}
            f:storage: {}
          f:phase: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:36Z"
    name: files
    namespace: shop
    uid: 13ba969e-47d6-4353-aba0-d26915a88c6d
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    volumeMode: Filesystem
    volumeName: holdfast-volume-13ba969e-47d6-4353-aba0-d26915a88c6d
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    phase: Bound
/registry/persistentvolumes/holdfast-volume-13ba969e-47d6-4353-aba0-d26915a88c6d:
  apiVersion: v1
  kind: PersistentVolume
  metadata:
    creationTimestamp: "2026-12-30T06:38:35Z"
    finalizers:
    - kubernetes.io/pv-protection
    labels:
      workload.kcp.io/inert: "true"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:workload.kcp.io/inert: {}
        f:spec:
          f:accessModes: {}
          f:capacity:
            .: {}
            f:storage: {}
          f:claimRef:
            .: {}
            f:apiVersion: {}
            f:kind: {}
            f:name: {}
            f:namespace: {}
            f:uid: {}
          f:csi:
            .: {}
            f:driver: {}
            f:volumeHandle: {}
          f:persistentVolumeReclaimPolicy: {}
          f:storageClassName: {}
          f:volumeMode: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:35Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:phase: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:35Z"
    name: holdfast-volume-13ba969e-47d6-4353-aba0-d26915a88c6d
    uid: 530d64aa-9005-45da-a2f2-a670a5954a93
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: files
      namespace: shop
      uid: 13ba969e-47d6-4353-aba0-d26915a88c6d
    csi:
      driver: inert.workload.kcp.io
      volumeHandle: holdfast-volume-13ba969e-47d6-4353-aba0-d26915a88c6d
    persistentVolumeReclaimPolicy: Retain
    storageClassName: standard
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2026-12-30T06:38:35Z"
    phase: Bound
/registry/pods/kiosk/web-76f49565dd-j574x:
  apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      workload.kcp.io/mirror-of: '{"workspace":"root:kiosk","target":"edge","name":"web-76f49565dd-j574x","uid":"8ccc1384-19fb-4ead-88b1-8dc2fd7b5ec3","hash":"d091049e26fbb94e"}'
    creationTimestamp: "2026-12-30T06:38:46Z"
    generation: 1
    labels:
      app: web
      pod-template-hash: 76f49565dd
      workload.kcp.io/mirror: e36f1f89b84aaefcd6adc574b266bf3e
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/mirror-of: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
            f:workload.kcp.io/mirror: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"1cdd9e15-ac56-40cf-adaf-7099cc5647ba"}: {}
        f:spec:
          f:containers:
            k:{"name":"main"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:nodeName: {}
          f:preemptionPolicy: {}
          f:priority: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:serviceAccount: {}
          f:serviceAccountName: {}
          f:terminationGracePeriodSeconds: {}
          f:tolerations: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:46Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"10.244.0.8"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:46Z"
    name: web-76f49565dd-j574x
    namespace: kiosk
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: web-76f49565dd
      uid: 1cdd9e15-ac56-40cf-adaf-7099cc5647ba
    uid: 0a50d90c-8b72-4d82-9d1a-0cea5ff168ef
  spec:
    containers:
    - image: example.com/web:1
      imagePullPolicy: IfNotPresent
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: holdfast-edge-df7947b303
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:46Z"
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:46Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:46Z"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:46Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: example.com/web:1
      imageID: ""
      lastState: {}
      name: main
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-30T06:38:46Z"
    phase: Running
    podIP: 10.244.0.8
    podIPs:
    - ip: 10.244.0.8
    qosClass: BestEffort
    startTime: "2026-12-30T06:38:46Z"
/registry/pods/shop/db-0:
  apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      workload.kcp.io/mirror-of: '{"workspace":"root","target":"east","name":"db-0","uid":"b90eba06-39e9-47a1-b968-f849c0b61fd9","hash":"2b4b20014797b63c"}'
    creationTimestamp: "2026-12-30T06:38:36Z"
    generation: 1
    labels:
      app: db
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: db-58786ff767
      statefulset.kubernetes.io/pod-name: db-0
      workload.kcp.io/mirror: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/mirror-of: {}
          f:labels:
            .: {}
            f:app: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
            f:workload.kcp.io/mirror: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"a1baf0b4-4ffd-49e1-a040-9035885d2c19"}: {}
        f:spec:
          f:containers:
            k:{"name":"main"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/data"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:nodeName: {}
          f:preemptionPolicy: {}
          f:priority: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:serviceAccount: {}
          f:serviceAccountName: {}
          f:terminationGracePeriodSeconds: {}
          f:tolerations: {}
          f:volumes:
            .: {}
            k:{"name":"data"}:
              .: {}
              f:name: {}
              f:persistentVolumeClaim:
                .: {}
                f:claimName: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:36Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"10.244.0.6"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:37Z"
    name: db-0
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: db
      uid: a1baf0b4-4ffd-49e1-a040-9035885d2c19
    uid: ef5e876c-4894-4aef-8523-3622ccb065f5
  spec:
    containers:
    - image: example.com/db:1
      imagePullPolicy: IfNotPresent
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /data
        name: data
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: db-0
    nodeName: holdfast-east-f69c509f97
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: data
      persistentVolumeClaim:
        claimName: data-db-0
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:36Z"
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:36Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:36Z"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:36Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: example.com/db:1
      imageID: ""
      lastState: {}
      name: main
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-30T06:38:36Z"
    phase: Running
    podIP: 10.244.0.6
    podIPs:
    - ip: 10.244.0.6
    qosClass: BestEffort
    startTime: "2026-12-30T06:38:36Z"
/registry/pods/shop/migrate-k8ql2:
  apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      workload.kcp.io/mirror-of: '{"workspace":"root","target":"east","name":"migrate-k8ql2","uid":"7e8a1455-14bc-4cd1-9f25-bbf86ddffba4","hash":"171ecd3fc0abd601"}'
    creationTimestamp: "2026-12-30T06:38:35Z"
    generation: 1
    labels:
      batch.kubernetes.io/controller-uid: 065c2f6e-1858-4446-a90f-2e1eb5f5b957
      batch.kubernetes.io/job-name: migrate
      controller-uid: 065c2f6e-1858-4446-a90f-2e1eb5f5b957
      job-name: migrate
      workload.kcp.io/mirror: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/mirror-of: {}
          f:labels:
            .: {}
            f:batch.kubernetes.io/controller-uid: {}
            f:batch.kubernetes.io/job-name: {}
            f:controller-uid: {}
            f:job-name: {}
            f:workload.kcp.io/mirror: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"065c2f6e-1858-4446-a90f-2e1eb5f5b957"}: {}
        f:spec:
          f:containers:
            k:{"name":"main"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:nodeName: {}
          f:preemptionPolicy: {}
          f:priority: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:serviceAccount: {}
          f:serviceAccountName: {}
          f:terminationGracePeriodSeconds: {}
          f:tolerations: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:35Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"10.244.0.3"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:36Z"
    name: migrate-k8ql2
    namespace: shop
    ownerReferences:
    - apiVersion: batch/v1
      blockOwnerDeletion: true
      controller: true
      kind: Job
      name: migrate
      uid: 065c2f6e-1858-4446-a90f-2e1eb5f5b957
    uid: 2bc21f60-887f-40f3-b232-0b107f46a78e
  spec:
    containers:
    - image: example.com/migrate:1
      imagePullPolicy: IfNotPresent
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: holdfast-east-f69c509f97
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:35Z"
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:35Z"
      reason: PodCompleted
      status: "False"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:35Z"
      reason: PodCompleted
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:35Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: example.com/migrate:1
      imageID: ""
      lastState: {}
      name: main
      ready: false
      restartCount: 0
      started: false
      state:
        terminated:
          exitCode: 0
          finishedAt: "2026-12-30T06:38:35Z"
          reason: Completed
          startedAt: "2026-12-30T06:38:35Z"
    phase: Succeeded
    podIP: 10.244.0.3
    podIPs:
    - ip: 10.244.0.3
    qosClass: BestEffort
    startTime: "2026-12-30T06:38:35Z"
/registry/pods/shop/shell:
  apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{},"name":"shell","namespace":"shop"},"spec":{"containers":[{"image":"example.com/shell:1","name":"main"}]}}
      workload.kcp.io/run-on: root/east
    creationTimestamp: "2026-12-30T06:38:30Z"
    finalizers:
    - workload.kcp.io/sync
    generation: 1
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:containers:
            k:{"name":"main"}:
              .: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-30T06:38:30Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/run-on: {}
          f:finalizers:
            .: {}
            v:"workload.kcp.io/sync": {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:32Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              f:lastTransitionTime: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"10.244.0.1"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:34Z"
    name: shell
    namespace: shop
    uid: 2fe4b3a9-884a-4c44-a82c-ed7980b34a5f
  spec:
    containers:
    - image: example.com/shell:1
      imagePullPolicy: IfNotPresent
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: holdfast-east-f69c509f97
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    terminationGracePeriodSeconds: 30
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:33Z"
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:33Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:33Z"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:33Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: example.com/shell:1
      imageID: ""
      lastState: {}
      name: main
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-30T06:38:33Z"
    phase: Running
    podIP: 10.244.0.1
    podIPs:
    - ip: 10.244.0.1
    qosClass: BestEffort
    startTime: "2026-12-30T06:38:33Z"
/registry/pods/shop/web-569cd5bc77-kn8rn:
  apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      workload.kcp.io/mirror-of: '{"workspace":"root","target":"east","name":"web-569cd5bc77-kn8rn","uid":"5f251729-cb77-4bb4-9ac1-fd0e707f86fb","hash":"e7c03d02b8bdbd3c"}'
    creationTimestamp: "2026-12-30T06:38:36Z"
    generation: 1
    labels:
      app: web
      pod-template-hash: 569cd5bc77
      workload.kcp.io/mirror: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/mirror-of: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
            f:workload.kcp.io/mirror: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"57157ece-b07e-4655-ae0f-ef6c051b506d"}: {}
        f:spec:
          f:containers:
            k:{"name":"main"}:
              .: {}
              f:envFrom: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/files"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:nodeName: {}
          f:preemptionPolicy: {}
          f:priority: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:serviceAccount: {}
          f:serviceAccountName: {}
          f:terminationGracePeriodSeconds: {}
          f:tolerations: {}
          f:volumes:
            .: {}
            k:{"name":"files"}:
              .: {}
              f:name: {}
              f:persistentVolumeClaim:
                .: {}
                f:claimName: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:36Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"ContainersReady"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Initialized"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"PodScheduled"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:status: {}
              f:type: {}
          f:containerStatuses: {}
          f:phase: {}
          f:podIP: {}
          f:podIPs:
            .: {}
            k:{"ip":"10.244.0.5"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:37Z"
    name: web-569cd5bc77-kn8rn
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: web-569cd5bc77
      uid: 57157ece-b07e-4655-ae0f-ef6c051b506d
    uid: efc66b11-d881-4062-895d-656e48a1ba3b
  spec:
    containers:
    - envFrom:
      - configMapRef:
          name: settings
      - secretRef:
          name: password
      image: example.com/web:1
      imagePullPolicy: IfNotPresent
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /files
        name: files
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: holdfast-east-f69c509f97
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: files
      persistentVolumeClaim:
        claimName: files
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:36Z"
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:36Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:36Z"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:36Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: example.com/web:1
      imageID: ""
      lastState: {}
      name: main
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-30T06:38:36Z"
    phase: Running
    podIP: 10.244.0.5
    podIPs:
    - ip: 10.244.0.5
    qosClass: BestEffort
    startTime: "2026-12-30T06:38:36Z"
/registry/replicasets/kiosk/web-76f49565dd:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "1"
      deployment.kubernetes.io/max-replicas: "2"
      deployment.kubernetes.io/revision: "1"
      workload.kcp.io/mirror-of: '{"workspace":"root:kiosk","target":"edge","name":"web-76f49565dd","uid":"5e1827ce-e47a-410c-81db-9a7bc922026f","hash":"ac0044313b5ffddf"}'
    creationTimestamp: "2026-12-30T06:38:45Z"
    generation: 1
    labels:
      app: web
      pod-template-hash: 76f49565dd
      workload.kcp.io/mirror: e36f1f89b84aaefcd6adc574b266bf3e
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:deployment.kubernetes.io/desired-replicas: {}
            f:deployment.kubernetes.io/max-replicas: {}
            f:deployment.kubernetes.io/revision: {}
            f:workload.kcp.io/mirror-of: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
            f:workload.kcp.io/mirror: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"946bbd9c-7533-4c67-a719-ee47ba15b0b6"}: {}
        f:spec:
          f:replicas: {}
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
                f:pod-template-hash: {}
            f:spec:
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:45Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:fullyLabeledReplicas: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:46Z"
    name: web-76f49565dd
    namespace: kiosk
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: web
      uid: 946bbd9c-7533-4c67-a719-ee47ba15b0b6
    uid: 1cdd9e15-ac56-40cf-adaf-7099cc5647ba
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 76f49565dd
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 76f49565dd
      spec:
        containers:
        - image: example.com/web:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    availableReplicas: 1
    fullyLabeledReplicas: 1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
/registry/replicasets/shop/web-569cd5bc77:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "1"
      deployment.kubernetes.io/max-replicas: "2"
      deployment.kubernetes.io/revision: "1"
      workload.kcp.io/mirror-of: '{"workspace":"root","target":"east","name":"web-569cd5bc77","uid":"ebc74c33-78fb-4940-a35d-c6874b0abc0b","hash":"15559a811159f457"}'
    creationTimestamp: "2026-12-30T06:38:35Z"
    generation: 1
    labels:
      app: web
      pod-template-hash: 569cd5bc77
      workload.kcp.io/mirror: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:deployment.kubernetes.io/desired-replicas: {}
            f:deployment.kubernetes.io/max-replicas: {}
            f:deployment.kubernetes.io/revision: {}
            f:workload.kcp.io/mirror-of: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
            f:workload.kcp.io/mirror: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"d4c6089a-250f-44c9-be5f-aa4d3a621d11"}: {}
        f:spec:
          f:replicas: {}
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
                f:pod-template-hash: {}
            f:spec:
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:envFrom: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    .: {}
                    k:{"mountPath":"/files"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
              f:volumes:
                .: {}
                k:{"name":"files"}:
                  .: {}
                  f:name: {}
                  f:persistentVolumeClaim:
                    .: {}
                    f:claimName: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:35Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:fullyLabeledReplicas: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:37Z"
    name: web-569cd5bc77
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: web
      uid: d4c6089a-250f-44c9-be5f-aa4d3a621d11
    uid: 57157ece-b07e-4655-ae0f-ef6c051b506d
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 569cd5bc77
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 569cd5bc77
      spec:
        containers:
        - envFrom:
          - configMapRef:
              name: settings
          - secretRef:
              name: password
          image: example.com/web:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /files
            name: files
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: files
          persistentVolumeClaim:
            claimName: files
  status:
    availableReplicas: 1
    fullyLabeledReplicas: 1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
/registry/rolebindings/holdfast-system/holdfast-agent-endpoint-reader:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    annotations:
      workload.kcp.io/manifest-digest: 38c7500c0542b99c
    creationTimestamp: "2026-12-30T06:38:16Z"
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/manifest-digest: {}
        f:roleRef: {}
        f:subjects: {}
      manager: holdfast-install
      operation: Apply
      time: "2026-12-30T06:38:16Z"
    name: holdfast-agent-endpoint-reader
    namespace: holdfast-system
    uid: 6a1e7390-6450-4380-b1ae-bdbcdaf4ddb5
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: holdfast-agent-endpoint-reader
  subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
/registry/rolebindings/holdfast-system/holdfast-operator:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    annotations:
      workload.kcp.io/manifest-digest: bd23a85f41454241
    creationTimestamp: "2026-12-30T06:38:16Z"
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/manifest-digest: {}
        f:roleRef: {}
        f:subjects: {}
      manager: holdfast-install
      operation: Apply
      time: "2026-12-30T06:38:16Z"
    name: holdfast-operator
    namespace: holdfast-system
    uid: 6a1744bd-a1a2-4865-a102-8ec677f262d8
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: holdfast-operator
  subjects:
  - kind: ServiceAccount
    name: holdfast-operator
    namespace: holdfast-system
/registry/roles/holdfast-system/holdfast-agent-endpoint-reader:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    annotations:
      workload.kcp.io/manifest-digest: c1edf9a09e1fc9e6
    creationTimestamp: "2026-12-30T06:38:16Z"
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/manifest-digest: {}
        f:rules: {}
      manager: holdfast-install
      operation: Apply
      time: "2026-12-30T06:38:16Z"
    name: holdfast-agent-endpoint-reader
    namespace: holdfast-system
    uid: d38e01a9-ae2f-472c-bf49-aaf805312b51
  rules:
  - apiGroups:
    - ""
    resourceNames:
    - holdfast-agent-endpoint
    resources:
    - configmaps
    verbs:
    - get
/registry/roles/holdfast-system/holdfast-operator:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    annotations:
      workload.kcp.io/manifest-digest: efc64d4e60e95eeb
    creationTimestamp: "2026-12-30T06:38:16Z"
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/manifest-digest: {}
        f:rules: {}
      manager: holdfast-install
      operation: Apply
      time: "2026-12-30T06:38:16Z"
    name: holdfast-operator
    namespace: holdfast-system
    uid: 3b3ba5dc-00ba-4dc7-9db9-05d236c4dcca
  rules:
  - apiGroups:
    - ""
    resourceNames:
    - holdfast-agent-endpoint
    resources:
    - configmaps
    verbs:
    - delete
    - get
    - update
  - apiGroups:
    - ""
    resourceNames:
    - holdfast-history
    resources:
    - configmaps
    verbs:
    - get
    - update
  - apiGroups:
    - ""
    resourceNames:
    - holdfast-kinds
    resources:
    - configmaps
    verbs:
    - update
  - apiGroups:
    - ""
    resources:
    - configmaps
    - secrets
    verbs:
    - create
  - apiGroups:
    - ""
    resourceNames:
    - holdfast-agent-ca
    resources:
    - secrets
    verbs:
    - get
  - apiGroups:
    - ""
    resourceNames:
    - holdfast-webhook-certificates
    resources:
    - secrets
    verbs:
    - get
    - list
    - update
    - watch
  - apiGroups:
    - apps
    resources:
    - deployments
    verbs:
    - create
  - apiGroups:
    - apps
    resourceNames:
    - holdfast-canary
    resources:
    - deployments
    verbs:
    - delete
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - create
    - delete
    - get
    - list
    - update
/registry/secrets/default/east-kubeconfig:
  apiVersion: v1
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-30T06:38:23Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:kubeconfig: {}
        f:type: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:23Z"
    name: east-kubeconfig
    namespace: default
    uid: b2800f46-24a7-4d3c-acd5-cb946e7bfd82
  stringData:
    kubeconfig: |
      apiVersion: v1
      clusters:
      - cluster:
          certificate-authority-data: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJkakNDQVJ5Z0F3SUJBZ0lVRUczU2VpS2I0NW51b1VkYllkVStLTjh5QVZNd0NnWUlLb1pJemowRUF3SXcKR0RFV01CUUdBMVVFQXhNTmFHOXNaR1poYzNRdFpXRnpkREFnRncwM01EQXhNREV3TURBd01EQmFHQTg1T1RrNQpNVEl6TVRJek5UazFPVm93R0RFV01CUUdBMVVFQXhNTmFHOXNaR1poYzNRdFpXRnpkREJaTUJNR0J5cUdTTTQ5CkFnRUdDQ3FHU000OUF3RUhBMElBQkI0ZUhtMGxTaDhqWGM1ZURnY3NWc0NVZW95aWtKK3hKY0JOcmVVS0xVSHAKbTFTeUF6T0luYWQ0OTNySkxhajIyQkdjd2pDMG1KT1hMdmtWTEdmS3BjMmpRakJBTUE0R0ExVWREd0VCL3dRRQpBd0lDQkRBUEJnTlZIUk1CQWY4RUJUQURBUUgvTUIwR0ExVWREZ1FXQkJSWjF0Zmg1WWdSakJZZWJ0N1V3M3c1CjNJMzI5VEFLQmdncWhrak9QUVFEQWdOSUFEQkZBaUJzM2tmYVp0MzRXZytVMkJmKzRDcmlmMWY4MXJxbEVUTnUKZzZ5KzBza1Q4Z0loQUxraHdJVEtsTUVISUw5SDNwTmVlV3ZodEVUV1lyang3aGh6aHJLRkwvNHkKLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
          server: https://127.0.0.1:16900
        name: east
      contexts:
      - context:
          cluster: east
          user: east
        name: east
      current-context: east
      kind: Config
      users:
      - name: east
        user:
          token: OH4O6ILQE7UBJUKX2FHHY7HR2W
  type: Opaque
/registry/secrets/holdfast-system/holdfast-agent-ca:
  apiVersion: v1
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-30T06:38:22Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:tls.crt: {}
          f:tls.key: {}
        f:type: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:22Z"
    name: holdfast-agent-ca
    namespace: holdfast-system
    uid: 3073b0c2-e9a9-4abd-8fd5-eb0ce8a4a2d2
  stringData:
    tls.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBfjCCASSgAwIBAgIUKabCQ/PUtgWbPKxkpvfY1UombvgwCgYIKoZIzj0EAwIw
      HDEaMBgGA1UEAxMRaG9sZGZhc3QtYWdlbnQtY2EwIBcNNzAwMTAxMDAwMDAwWhgP
      OTk5OTEyMzEyMzU5NTlaMBwxGjAYBgNVBAMTEWhvbGRmYXN0LWFnZW50LWNhMFkw
      EwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE6Cw3p3/CVuWEhOI186NZrE+W/vfpijNv
      z7YBGZLxG5VJzfhfbti0Hl4ar1thf10XhJydA/XOYXsJ9Vc/oMStqKNCMEAwDgYD
      VR0PAQH/BAQDAgIEMA8GA1UdEwEB/wQFMAMBAf8wHQYDVR0OBBYEFN2nsSwPJgkP
      myXGbxbYjE6H2wI6MAoGCCqGSM49BAMCA0gAMEUCIFsgcAfob/GdsKg/n0fldkPZ
      NwtRjDMPAfqk0956BR6eAiEA9Xwrw1xjV5YqRcL7CRxr0GVvQhiWup7wFXRx4Kcg
      mdA=
      -----END CERTIFICATE-----
    tls.key: |
      -----BEGIN EC PRIVATE KEY-----
      MHcCAQEEINKQDuTJDEsEo+88G7AlZx8BIa8zDMDB+EbvipsdKzwyoAoGCCqGSM49
      AwEHoUQDQgAE6Cw3p3/CVuWEhOI186NZrE+W/vfpijNvz7YBGZLxG5VJzfhfbti0
      Hl4ar1thf10XhJydA/XOYXsJ9Vc/oMStqA==
      -----END EC PRIVATE KEY-----
  type: kubernetes.io/tls
/registry/secrets/holdfast-system/holdfast-webhook-certificates:
  apiVersion: v1
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-30T06:38:21Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:tls.crt: {}
          f:tls.key: {}
        f:type: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:21Z"
    name: holdfast-webhook-certificates
    namespace: holdfast-system
    uid: 3fd03293-d7b4-44d4-90f9-f23bd7cbdd2d
  stringData:
    tls.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBojCCAUigAwIBAgIUV6U7O9v1FaYmnjLn4Q74lsazvR0wCgYIKoZIzj0EAwIw
      HjEcMBoGA1UEAxMTaG9sZGZhc3Qtd2ViaG9vay1jYTAeFw0yNjEyMzAwNTM4MjFa
      Fw0yNzEyMzAwNjM4MjFaMBsxGTAXBgNVBAMTEGhvbGRmYXN0LXdlYmhvb2swWTAT
      BgcqhkjOPQIBBggqhkjOPQMBBwNCAASeKMBo8OTAeQ18zrmd0yScwyLU521BrWEF
      EGQyR00ZAAky/sCpyB+EvVbf1RVU4mhAa9YTwtuGGecYqcM9/JNxo2cwZTAOBgNV
      HQ8BAf8EBAMCB4AwEwYDVR0lBAwwCgYIKwYBBQUHAwEwDAYDVR0TAQH/BAIwADAf
      BgNVHSMEGDAWgBSNC4Rz+cOvL7XgaSA2nD9oU6xeJzAPBgNVHREECDAGhwR/AAAB
      MAoGCCqGSM49BAMCA0gAMEUCID8FX7xtOHksrb0xdJ0UpQ5FoT41YMYreZZpmhdP
      Ie+gAiEArquCgKrEk7uul5/9g1Qwd1CReIPLvOM9conidY+yYAw=
      -----END CERTIFICATE-----
      -----BEGIN CERTIFICATE-----
      MIIBgDCCASagAwIBAgIUVnW2vuL/GJ4AH9JxvX9AxfpfEK4wCgYIKoZIzj0EAwIw
      HjEcMBoGA1UEAxMTaG9sZGZhc3Qtd2ViaG9vay1jYTAeFw0yNjEyMzAwNTM4MjFa
      Fw0yNzEyMzAwNjM4MjFaMB4xHDAaBgNVBAMTE2hvbGRmYXN0LXdlYmhvb2stY2Ew
      WTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAQhqV40/JL/TRZEoimIBqikfwmYj52P
      mdFQoACgDLtgG8UDX6ovAkZVNNeomDUycXEBKK7l+Y0pwUBWaDZacwCEo0IwQDAO
      BgNVHQ8BAf8EBAMCAgQwDwYDVR0TAQH/BAUwAwEB/zAdBgNVHQ4EFgQUjQuEc/nD
      ry+14GkgNpw/aFOsXicwCgYIKoZIzj0EAwIDSAAwRQIgTNlgmaSsb6vK9gNOSDiE
      c7yxmeQJ/2x+xLWPeURuDr0CIQC/W3WP6s2GjfW98CdVWKn02JBa/SiTWZTKD9Zb
      PdJBJA==
      -----END CERTIFICATE-----
    tls.key: |
      -----BEGIN EC PRIVATE KEY-----
      MHcCAQEEID38uILNQj9crYIPNZU1nEgL9hNWHSkW15gsfw3vKV91oAoGCCqGSM49
      AwEHoUQDQgAEnijAaPDkwHkNfM65ndMknMMi1OdtQa1hBRBkMkdNGQAJMv7Aqcgf
      hL1W39UVVOJoQGvWE8LbhhnnGKnDPfyTcQ==
      -----END EC PRIVATE KEY-----
  type: Opaque
/registry/secrets/kiosk/holdfast-anchor-df7947b30395b944:
  apiVersion: v1
  kind: Secret
  metadata:
    annotations:
      kubernetes.io/description: The hub tokens of this namespace's pods on target
        root:kiosk/edge are bound to this Secret. Deleting it replaces them.
    creationTimestamp: "2026-12-30T06:38:45Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubernetes.io/description: {}
        f:type: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:45Z"
    name: holdfast-anchor-df7947b30395b944
    namespace: kiosk
    uid: 10aba805-8660-4a50-b5c5-a5f6a4af42fe
  type: workload.kcp.io/token-anchor
/registry/secrets/shop/holdfast-anchor-f69c509f97488c15:
  apiVersion: v1
  kind: Secret
  metadata:
    annotations:
      kubernetes.io/description: The hub tokens of this namespace's pods on target
        root/east are bound to this Secret. Deleting it replaces them.
    creationTimestamp: "2026-12-30T06:38:32Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubernetes.io/description: {}
        f:type: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:32Z"
    name: holdfast-anchor-f69c509f97488c15
    namespace: shop
    uid: 523f172c-b56d-4592-9bb1-a27a8a7e0aba
  type: workload.kcp.io/token-anchor
/registry/secrets/shop/password:
  apiVersion: v1
  kind: Secret
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Secret","metadata":{"annotations":{},"name":"password","namespace":"shop"},"stringData":{"password":"test-only"}}
    creationTimestamp: "2026-12-30T06:38:30Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:password: {}
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:type: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-30T06:38:30Z"
    name: password
    namespace: shop
    uid: 65edd3a8-bac0-4b71-865f-0e5f58cc8202
  stringData:
    password: test-only
  type: Opaque
/registry/serviceaccounts/default/default:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2026-12-30T06:38:18Z"
    name: default
    namespace: default
    uid: caf412f1-859d-4bd2-b590-a0b7e9b5812d
/registry/serviceaccounts/holdfast-compute/default:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2026-12-30T06:38:23Z"
    name: default
    namespace: holdfast-compute
    uid: 926cb0f2-0436-45bc-aa82-2fa1f9e0720f
/registry/serviceaccounts/holdfast-system/default:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2026-12-30T06:38:18Z"
    name: default
    namespace: holdfast-system
    uid: 51a8834c-45a9-4eef-9e2e-3e2b0859f4e3
/registry/serviceaccounts/holdfast-system/holdfast-operator:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    annotations:
      workload.kcp.io/manifest-digest: 67e49a1bc7b42210
    creationTimestamp: "2026-12-30T06:38:16Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/manifest-digest: {}
      manager: holdfast-install
      operation: Apply
      time: "2026-12-30T06:38:16Z"
    name: holdfast-operator
    namespace: holdfast-system
    uid: c3a17f3c-39de-4291-bc76-7e8c3f2d4838
/registry/serviceaccounts/kiosk/default:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2026-12-30T06:38:33Z"
    name: default
    namespace: kiosk
    uid: 98160c22-d829-4da8-aa83-2ec6526d3c8f
/registry/serviceaccounts/shop/default:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2026-12-30T06:38:29Z"
    name: default
    namespace: shop
    uid: 3ae4fcc6-d07a-4eba-908c-f247ba508b95
/registry/servicecidrs/kubernetes:
  apiVersion: networking.k8s.io/v1
  kind: ServiceCIDR
  metadata:
    creationTimestamp: "2026-12-30T06:38:11Z"
    managedFields:
    - apiVersion: networking.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:status: {}
              f:type: {}
      manager: kubernetes-service-cidr-controller
      operation: Apply
      subresource: status
      time: "2026-12-30T06:38:11Z"
    - apiVersion: networking.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:cidrs: {}
      manager: kube-apiserver
      operation: Update
      time: "2026-12-30T06:38:11Z"
    name: kubernetes
    uid: cdbe5cfe-7794-488f-b8a9-30c37e29635b
  spec:
    cidrs:
    - 10.96.0.0/16
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:11Z"
      message: Kubernetes default Service CIDR is ready
      reason: ""
      status: "True"
      type: Ready
/registry/services/specs/default/kubernetes:
  apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2026-12-30T06:38:15Z"
    labels:
      component: apiserver
      provider: kubernetes
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:component: {}
            f:provider: {}
        f:spec:
          f:clusterIP: {}
          f:internalTrafficPolicy: {}
          f:ipFamilyPolicy: {}
          f:ports:
            .: {}
            k:{"port":443,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
          f:sessionAffinity: {}
          f:type: {}
      manager: kube-apiserver
      operation: Update
      time: "2026-12-30T06:38:15Z"
    name: kubernetes
    namespace: default
    uid: a2fc0977-7a22-4eb4-982e-e670fd0904d9
  spec:
    clusterIP: 10.96.0.1
    clusterIPs:
    - 10.96.0.1
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    ipFamilyPolicy: SingleStack
    ports:
    - name: https
      port: 443
      protocol: TCP
      targetPort: 17807
    sessionAffinity: None
    type: ClusterIP
  status:
    loadBalancer: {}
/registry/services/specs/shop/web:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"v1","kind":"Service","metadata":{"annotations":{},"name":"web","namespace":"shop"},"spec":{"ports":[{"port":80}],"selector":{"app":"web"}}}
    creationTimestamp: "2026-12-30T06:38:30Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":80,"protocol":"TCP"}:
              .: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
          f:selector: {}
          f:sessionAffinity: {}
          f:type: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-30T06:38:30Z"
    name: web
    namespace: shop
    uid: 18b7fe1f-a76c-4a89-bdd2-947c6a4bea0c
  spec:
    clusterIP: 10.96.148.121
    clusterIPs:
    - 10.96.148.121
    internalTrafficPolicy: Cluster
    ipFamilies:
    - IPv4
    ipFamilyPolicy: SingleStack
    ports:
    - port: 80
      protocol: TCP
      targetPort: 80
    selector:
      app: web
    sessionAffinity: None
    type: ClusterIP
  status:
    loadBalancer: {}
/registry/statefulsets/shop/db:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps/v1","kind":"StatefulSet","metadata":{"annotations":{},"name":"db","namespace":"shop"},"spec":{"replicas":1,"selector":{"matchLabels":{"app":"db"}},"template":{"metadata":{"labels":{"app":"db"}},"spec":{"containers":[{"image":"example.com/db:1","name":"main","volumeMounts":[{"mountPath":"/data","name":"data"}]}]}},"volumeClaimTemplates":[{"metadata":{"name":"data"},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}}}}]}}
    creationTimestamp: "2026-12-30T06:38:30Z"
    finalizers:
    - workload.kcp.io/sync
    generation: 1
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:kubectl.kubernetes.io/last-applied-configuration: {}
        f:spec:
          f:persistentVolumeClaimRetentionPolicy:
            .: {}
            f:whenDeleted: {}
            f:whenScaled: {}
          f:podManagementPolicy: {}
          f:replicas: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:template:
            f:metadata:
              f:labels:
                .: {}
                f:app: {}
            f:spec:
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    .: {}
                    k:{"mountPath":"/data"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
          f:updateStrategy:
            f:rollingUpdate:
              .: {}
              f:partition: {}
            f:type: {}
          f:volumeClaimTemplates: {}
      manager: kubectl-client-side-apply
      operation: Update
      time: "2026-12-30T06:38:30Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"workload.kcp.io/sync": {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:32Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:collisionCount: {}
          f:currentReplicas: {}
          f:currentRevision: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
          f:updateRevision: {}
          f:updatedReplicas: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:37Z"
    name: db
    namespace: shop
    uid: a1baf0b4-4ffd-49e1-a040-9035885d2c19
  spec:
    persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
    podManagementPolicy: OrderedReady
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: db
    serviceName: ""
    template:
      metadata:
        labels:
          app: db
      spec:
        containers:
        - image: example.com/db:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /data
            name: data
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
    updateStrategy:
      rollingUpdate:
        partition: 0
      type: RollingUpdate
    volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 1Gi
        volumeMode: Filesystem
      status:
        phase: Pending
  status:
    availableReplicas: 1
    collisionCount: 0
    currentReplicas: 1
    currentRevision: db-58786ff767
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updateRevision: db-58786ff767
    updatedReplicas: 1
/registry/validatingwebhookconfigurations/holdfast:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  metadata:
    creationTimestamp: "2026-12-30T06:38:21Z"
    generation: 1
    managedFields:
    - apiVersion: admissionregistration.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:webhooks:
          k:{"name":"apiexport.workload.kcp.io"}:
            .: {}
            f:admissionReviewVersions: {}
            f:clientConfig:
              f:caBundle: {}
              f:url: {}
            f:failurePolicy: {}
            f:matchConditions:
              k:{"name":"spec-changes"}:
                .: {}
                f:expression: {}
                f:name: {}
            f:matchPolicy: {}
            f:name: {}
            f:namespaceSelector: {}
            f:objectSelector: {}
            f:rules: {}
            f:sideEffects: {}
            f:timeoutSeconds: {}
          k:{"name":"apiresourceschema.workload.kcp.io"}:
            .: {}
            f:admissionReviewVersions: {}
            f:clientConfig:
              f:caBundle: {}
              f:url: {}
            f:failurePolicy: {}
            f:matchConditions:
              k:{"name":"spec-changes"}:
                .: {}
                f:expression: {}
                f:name: {}
            f:matchPolicy: {}
            f:name: {}
            f:namespaceSelector: {}
            f:objectSelector: {}
            f:rules: {}
            f:sideEffects: {}
            f:timeoutSeconds: {}
          k:{"name":"assignment.workload.kcp.io"}:
            .: {}
            f:admissionReviewVersions: {}
            f:clientConfig:
              f:caBundle: {}
              f:url: {}
            f:failurePolicy: {}
            f:matchConditions:
              k:{"name":"spec-or-status-changes"}:
                .: {}
                f:expression: {}
                f:name: {}
            f:matchPolicy: {}
            f:name: {}
            f:namespaceSelector: {}
            f:objectSelector: {}
            f:rules: {}
            f:sideEffects: {}
            f:timeoutSeconds: {}
          k:{"name":"mirror.workload.kcp.io"}:
            .: {}
            f:admissionReviewVersions: {}
            f:clientConfig:
              f:caBundle: {}
              f:url: {}
            f:failurePolicy: {}
            f:matchConditions:
              k:{"name":"mark-or-content-changes"}:
                .: {}
                f:expression: {}
                f:name: {}
            f:matchPolicy: {}
            f:name: {}
            f:namespaceSelector: {}
            f:objectSelector: {}
            f:rules: {}
            f:sideEffects: {}
            f:timeoutSeconds: {}
          k:{"name":"namespace.workload.kcp.io"}:
            .: {}
            f:admissionReviewVersions: {}
            f:clientConfig:
              f:caBundle: {}
              f:url: {}
            f:failurePolicy: {}
            f:matchConditions:
              k:{"name":"workspace-changes"}:
                .: {}
                f:expression: {}
                f:name: {}
            f:matchPolicy: {}
            f:name: {}
            f:namespaceSelector: {}
            f:objectSelector: {}
            f:rules: {}
            f:sideEffects: {}
            f:timeoutSeconds: {}
          k:{"name":"placement.workload.kcp.io"}:
            .: {}
            f:admissionReviewVersions: {}
            f:clientConfig:
              f:caBundle: {}
              f:url: {}
            f:failurePolicy: {}
            f:matchConditions:
              k:{"name":"spec-changes"}:
                .: {}
                f:expression: {}
                f:name: {}
            f:matchPolicy: {}
            f:name: {}
            f:namespaceSelector: {}
            f:objectSelector: {}
            f:rules: {}
            f:sideEffects: {}
            f:timeoutSeconds: {}
          k:{"name":"synctarget.workload.kcp.io"}:
            .: {}
            f:admissionReviewVersions: {}
            f:clientConfig:
              f:caBundle: {}
              f:url: {}
            f:failurePolicy: {}
            f:matchConditions:
              k:{"name":"checked-field-changes"}:
                .: {}
                f:expression: {}
                f:name: {}
            f:matchPolicy: {}
            f:name: {}
            f:namespaceSelector: {}
            f:objectSelector: {}
            f:rules: {}
            f:sideEffects: {}
            f:timeoutSeconds: {}
          k:{"name":"workspace.workload.kcp.io"}:
            .: {}
            f:admissionReviewVersions: {}
            f:clientConfig:
              f:caBundle: {}
              f:url: {}
            f:failurePolicy: {}
            f:matchConditions:
              k:{"name":"spec-or-record-changes"}:
                .: {}
                f:expression: {}
                f:name: {}
            f:matchPolicy: {}
            f:name: {}
            f:namespaceSelector: {}
            f:objectSelector: {}
            f:rules: {}
            f:sideEffects: {}
            f:timeoutSeconds: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:21Z"
    name: holdfast
    uid: 767f8b44-f5c7-4c09-aecf-1a5ba70bbbae
  webhooks:
  - admissionReviewVersions:
    - v1
    clientConfig:
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJnRENDQVNhZ0F3SUJBZ0lVVm5XMnZ1TC9HSjRBSDlKeHZYOUF4ZnBmRUs0d0NnWUlLb1pJemowRUF3SXcKSGpFY01Cb0dBMVVFQXhNVGFHOXNaR1poYzNRdGQyVmlhRzl2YXkxallUQWVGdzB5TmpFeU16QXdOVE00TWpGYQpGdzB5TnpFeU16QXdOak00TWpGYU1CNHhIREFhQmdOVkJBTVRFMmh2YkdSbVlYTjBMWGRsWW1odmIyc3RZMkV3CldUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRaHFWNDAvSkwvVFJaRW9pbUlCcWlrZndtWWo1MlAKbWRGUW9BQ2dETHRnRzhVRFg2b3ZBa1pWTk5lb21EVXljWEVCS0s3bCtZMHB3VUJXYURaYWN3Q0VvMEl3UURBTwpCZ05WSFE4QkFmOEVCQU1DQWdRd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVWpRdUVjL25ECnJ5KzE0R2tnTnB3L2FGT3NYaWN3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUlnVE5sZ21hU3NiNnZLOWdOT1NEaUUKYzd5eG1lUUovMngreExXUGVVUnVEcjBDSVFDL1czV1A2czJHamZXOThDZFZXS24wMkpCYS9TaVRXWlRLRDlaYgpQZEpCSkE9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      url: https://127.0.0.1:14044/validate-workload-kcp-io-v1alpha1-apiexport
    failurePolicy: Fail
    matchConditions:
    - expression: request.operation != 'UPDATE' || object.?spec != oldObject.?spec
      name: spec-changes
    matchPolicy: Equivalent
    name: apiexport.workload.kcp.io
    namespaceSelector: {}
    objectSelector: {}
    rules:
    - apiGroups:
      - workload.kcp.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - apiexports
      scope: '*'
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions:
    - v1
    clientConfig:
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJnRENDQVNhZ0F3SUJBZ0lVVm5XMnZ1TC9HSjRBSDlKeHZYOUF4ZnBmRUs0d0NnWUlLb1pJemowRUF3SXcKSGpFY01Cb0dBMVVFQXhNVGFHOXNaR1poYzNRdGQyVmlhRzl2YXkxallUQWVGdzB5TmpFeU16QXdOVE00TWpGYQpGdzB5TnpFeU16QXdOak00TWpGYU1CNHhIREFhQmdOVkJBTVRFMmh2YkdSbVlYTjBMWGRsWW1odmIyc3RZMkV3CldUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRaHFWNDAvSkwvVFJaRW9pbUlCcWlrZndtWWo1MlAKbWRGUW9BQ2dETHRnRzhVRFg2b3ZBa1pWTk5lb21EVXljWEVCS0s3bCtZMHB3VUJXYURaYWN3Q0VvMEl3UURBTwpCZ05WSFE4QkFmOEVCQU1DQWdRd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVWpRdUVjL25ECnJ5KzE0R2tnTnB3L2FGT3NYaWN3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUlnVE5sZ21hU3NiNnZLOWdOT1NEaUUKYzd5eG1lUUovMngreExXUGVVUnVEcjBDSVFDL1czV1A2czJHamZXOThDZFZXS24wMkpCYS9TaVRXWlRLRDlaYgpQZEpCSkE9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      url: https://127.0.0.1:14044/validate-workload-kcp-io-v1alpha1-apiresourceschema
    failurePolicy: Fail
    matchConditions:
    - expression: request.operation != 'UPDATE' || object.?spec != oldObject.?spec
      name: spec-changes
    matchPolicy: Equivalent
    name: apiresourceschema.workload.kcp.io
    namespaceSelector: {}
    objectSelector: {}
    rules:
    - apiGroups:
      - workload.kcp.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - apiresourceschemas
      scope: '*'
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions:
    - v1
    clientConfig:
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJnRENDQVNhZ0F3SUJBZ0lVVm5XMnZ1TC9HSjRBSDlKeHZYOUF4ZnBmRUs0d0NnWUlLb1pJemowRUF3SXcKSGpFY01Cb0dBMVVFQXhNVGFHOXNaR1poYzNRdGQyVmlhRzl2YXkxallUQWVGdzB5TmpFeU16QXdOVE00TWpGYQpGdzB5TnpFeU16QXdOak00TWpGYU1CNHhIREFhQmdOVkJBTVRFMmh2YkdSbVlYTjBMWGRsWW1odmIyc3RZMkV3CldUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRaHFWNDAvSkwvVFJaRW9pbUlCcWlrZndtWWo1MlAKbWRGUW9BQ2dETHRnRzhVRFg2b3ZBa1pWTk5lb21EVXljWEVCS0s3bCtZMHB3VUJXYURaYWN3Q0VvMEl3UURBTwpCZ05WSFE4QkFmOEVCQU1DQWdRd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVWpRdUVjL25ECnJ5KzE0R2tnTnB3L2FGT3NYaWN3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUlnVE5sZ21hU3NiNnZLOWdOT1NEaUUKYzd5eG1lUUovMngreExXUGVVUnVEcjBDSVFDL1czV1A2czJHamZXOThDZFZXS24wMkpCYS9TaVRXWlRLRDlaYgpQZEpCSkE9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      url: https://127.0.0.1:14044/validate-workload-kcp-io-v1alpha1-assignment
    failurePolicy: Fail
    matchConditions:
    - expression: request.operation != 'UPDATE' || object.?spec != oldObject.?spec
        || object.?status != oldObject.?status
      name: spec-or-status-changes
    matchPolicy: Equivalent
    name: assignment.workload.kcp.io
    namespaceSelector: {}
    objectSelector: {}
    rules:
    - apiGroups:
      - workload.kcp.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - assignments
      - assignments/status
      scope: '*'
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions:
    - v1
    clientConfig:
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJnRENDQVNhZ0F3SUJBZ0lVVm5XMnZ1TC9HSjRBSDlKeHZYOUF4ZnBmRUs0d0NnWUlLb1pJemowRUF3SXcKSGpFY01Cb0dBMVVFQXhNVGFHOXNaR1poYzNRdGQyVmlhRzl2YXkxallUQWVGdzB5TmpFeU16QXdOVE00TWpGYQpGdzB5TnpFeU16QXdOak00TWpGYU1CNHhIREFhQmdOVkJBTVRFMmh2YkdSbVlYTjBMWGRsWW1odmIyc3RZMkV3CldUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRaHFWNDAvSkwvVFJaRW9pbUlCcWlrZndtWWo1MlAKbWRGUW9BQ2dETHRnRzhVRFg2b3ZBa1pWTk5lb21EVXljWEVCS0s3bCtZMHB3VUJXYURaYWN3Q0VvMEl3UURBTwpCZ05WSFE4QkFmOEVCQU1DQWdRd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVWpRdUVjL25ECnJ5KzE0R2tnTnB3L2FGT3NYaWN3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUlnVE5sZ21hU3NiNnZLOWdOT1NEaUUKYzd5eG1lUUovMngreExXUGVVUnVEcjBDSVFDL1czV1A2czJHamZXOThDZFZXS24wMkpCYS9TaVRXWlRLRDlaYgpQZEpCSkE9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      url: https://127.0.0.1:14044/validate-mirror
    failurePolicy: Fail
    matchConditions:
    - expression: request.operation != 'UPDATE' || object.metadata.?labels[?'workload.kcp.io/mirror']
        != oldObject.metadata.?labels[?'workload.kcp.io/mirror'] || object.metadata.?annotations[?'workload.kcp.io/mirror-of']
        != oldObject.metadata.?annotations[?'workload.kcp.io/mirror-of'] || [object,
        oldObject].exists(o, o.exists(f, f != 'metadata' && f != 'status' && object[?f]
        != oldObject[?f]))
      name: mark-or-content-changes
    matchPolicy: Equivalent
    name: mirror.workload.kcp.io
    namespaceSelector: {}
    objectSelector:
      matchExpressions:
      - key: workload.kcp.io/mirror
        operator: Exists
    rules:
    - apiGroups:
      - '*'
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - '*/*'
      scope: '*'
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions:
    - v1
    clientConfig:
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJnRENDQVNhZ0F3SUJBZ0lVVm5XMnZ1TC9HSjRBSDlKeHZYOUF4ZnBmRUs0d0NnWUlLb1pJemowRUF3SXcKSGpFY01Cb0dBMVVFQXhNVGFHOXNaR1poYzNRdGQyVmlhRzl2YXkxallUQWVGdzB5TmpFeU16QXdOVE00TWpGYQpGdzB5TnpFeU16QXdOak00TWpGYU1CNHhIREFhQmdOVkJBTVRFMmh2YkdSbVlYTjBMWGRsWW1odmIyc3RZMkV3CldUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRaHFWNDAvSkwvVFJaRW9pbUlCcWlrZndtWWo1MlAKbWRGUW9BQ2dETHRnRzhVRFg2b3ZBa1pWTk5lb21EVXljWEVCS0s3bCtZMHB3VUJXYURaYWN3Q0VvMEl3UURBTwpCZ05WSFE4QkFmOEVCQU1DQWdRd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVWpRdUVjL25ECnJ5KzE0R2tnTnB3L2FGT3NYaWN3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUlnVE5sZ21hU3NiNnZLOWdOT1NEaUUKYzd5eG1lUUovMngreExXUGVVUnVEcjBDSVFDL1czV1A2czJHamZXOThDZFZXS24wMkpCYS9TaVRXWlRLRDlaYgpQZEpCSkE9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      url: https://127.0.0.1:14044/validate--v1-namespace
    failurePolicy: Fail
    matchConditions:
    - expression: request.operation != 'UPDATE' || object.metadata.?labels[?'workload.kcp.io/workspace']
        != oldObject.metadata.?labels[?'workload.kcp.io/workspace']
      name: workspace-changes
    matchPolicy: Equivalent
    name: namespace.workload.kcp.io
    namespaceSelector: {}
    objectSelector:
      matchExpressions:
      - key: workload.kcp.io/workspace
        operator: Exists
    rules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - namespaces
      - namespaces/status
      - namespaces/finalize
      scope: '*'
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions:
    - v1
    clientConfig:
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJnRENDQVNhZ0F3SUJBZ0lVVm5XMnZ1TC9HSjRBSDlKeHZYOUF4ZnBmRUs0d0NnWUlLb1pJemowRUF3SXcKSGpFY01Cb0dBMVVFQXhNVGFHOXNaR1poYzNRdGQyVmlhRzl2YXkxallUQWVGdzB5TmpFeU16QXdOVE00TWpGYQpGdzB5TnpFeU16QXdOak00TWpGYU1CNHhIREFhQmdOVkJBTVRFMmh2YkdSbVlYTjBMWGRsWW1odmIyc3RZMkV3CldUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRaHFWNDAvSkwvVFJaRW9pbUlCcWlrZndtWWo1MlAKbWRGUW9BQ2dETHRnRzhVRFg2b3ZBa1pWTk5lb21EVXljWEVCS0s3bCtZMHB3VUJXYURaYWN3Q0VvMEl3UURBTwpCZ05WSFE4QkFmOEVCQU1DQWdRd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVWpRdUVjL25ECnJ5KzE0R2tnTnB3L2FGT3NYaWN3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUlnVE5sZ21hU3NiNnZLOWdOT1NEaUUKYzd5eG1lUUovMngreExXUGVVUnVEcjBDSVFDL1czV1A2czJHamZXOThDZFZXS24wMkpCYS9TaVRXWlRLRDlaYgpQZEpCSkE9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      url: https://127.0.0.1:14044/validate-workload-kcp-io-v1alpha1-placement
    failurePolicy: Fail
    matchConditions:
    - expression: request.operation != 'UPDATE' || object.?spec != oldObject.?spec
      name: spec-changes
    matchPolicy: Equivalent
    name: placement.workload.kcp.io
    namespaceSelector: {}
    objectSelector: {}
    rules:
    - apiGroups:
      - workload.kcp.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - placements
      scope: '*'
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions:
    - v1
    clientConfig:
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJnRENDQVNhZ0F3SUJBZ0lVVm5XMnZ1TC9HSjRBSDlKeHZYOUF4ZnBmRUs0d0NnWUlLb1pJemowRUF3SXcKSGpFY01Cb0dBMVVFQXhNVGFHOXNaR1poYzNRdGQyVmlhRzl2YXkxallUQWVGdzB5TmpFeU16QXdOVE00TWpGYQpGdzB5TnpFeU16QXdOak00TWpGYU1CNHhIREFhQmdOVkJBTVRFMmh2YkdSbVlYTjBMWGRsWW1odmIyc3RZMkV3CldUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRaHFWNDAvSkwvVFJaRW9pbUlCcWlrZndtWWo1MlAKbWRGUW9BQ2dETHRnRzhVRFg2b3ZBa1pWTk5lb21EVXljWEVCS0s3bCtZMHB3VUJXYURaYWN3Q0VvMEl3UURBTwpCZ05WSFE4QkFmOEVCQU1DQWdRd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVWpRdUVjL25ECnJ5KzE0R2tnTnB3L2FGT3NYaWN3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUlnVE5sZ21hU3NiNnZLOWdOT1NEaUUKYzd5eG1lUUovMngreExXUGVVUnVEcjBDSVFDL1czV1A2czJHamZXOThDZFZXS24wMkpCYS9TaVRXWlRLRDlaYgpQZEpCSkE9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      url: https://127.0.0.1:14044/validate-workload-kcp-io-v1alpha1-synctarget
    failurePolicy: Fail
    matchConditions:
    - expression: request.operation != 'UPDATE' || ['supportedAPIExports', 'connection',
        'cells', 'evictAfter'].exists(f, object.spec[?f] != oldObject.spec[?f])
      name: checked-field-changes
    matchPolicy: Equivalent
    name: synctarget.workload.kcp.io
    namespaceSelector: {}
    objectSelector: {}
    rules:
    - apiGroups:
      - workload.kcp.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - synctargets
      scope: '*'
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions:
    - v1
    clientConfig:
      caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJnRENDQVNhZ0F3SUJBZ0lVVm5XMnZ1TC9HSjRBSDlKeHZYOUF4ZnBmRUs0d0NnWUlLb1pJemowRUF3SXcKSGpFY01Cb0dBMVVFQXhNVGFHOXNaR1poYzNRdGQyVmlhRzl2YXkxallUQWVGdzB5TmpFeU16QXdOVE00TWpGYQpGdzB5TnpFeU16QXdOak00TWpGYU1CNHhIREFhQmdOVkJBTVRFMmh2YkdSbVlYTjBMWGRsWW1odmIyc3RZMkV3CldUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DQUFRaHFWNDAvSkwvVFJaRW9pbUlCcWlrZndtWWo1MlAKbWRGUW9BQ2dETHRnRzhVRFg2b3ZBa1pWTk5lb21EVXljWEVCS0s3bCtZMHB3VUJXYURaYWN3Q0VvMEl3UURBTwpCZ05WSFE4QkFmOEVCQU1DQWdRd0R3WURWUjBUQVFIL0JBVXdBd0VCL3pBZEJnTlZIUTRFRmdRVWpRdUVjL25ECnJ5KzE0R2tnTnB3L2FGT3NYaWN3Q2dZSUtvWkl6ajBFQXdJRFNBQXdSUUlnVE5sZ21hU3NiNnZLOWdOT1NEaUUKYzd5eG1lUUovMngreExXUGVVUnVEcjBDSVFDL1czV1A2czJHamZXOThDZFZXS24wMkpCYS9TaVRXWlRLRDlaYgpQZEpCSkE9PQotLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tCg==
      url: https://127.0.0.1:14044/validate-workload-kcp-io-v1alpha1-workspace
    failurePolicy: Fail
    matchConditions:
    - expression: request.operation != 'UPDATE' || object.?spec != oldObject.?spec
        || (request.name == 'root' && object.metadata.?annotations[?'workload.kcp.io/hub-id']
        != oldObject.metadata.?annotations[?'workload.kcp.io/hub-id']) || (request.name
        == 'root' && request.options.?fieldManager.orValue('') != 'holdfast' && object.metadata.?annotations[?'workload.kcp.io/hub-kind']
        != oldObject.metadata.?annotations[?'workload.kcp.io/hub-kind'])
      name: spec-or-record-changes
    matchPolicy: Equivalent
    name: workspace.workload.kcp.io
    namespaceSelector: {}
    objectSelector: {}
    rules:
    - apiGroups:
      - workload.kcp.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      - DELETE
      resources:
      - workspaces
      scope: '*'
    sideEffects: None
    timeoutSeconds: 10
/registry/workload.kcp.io/apiexports/default/kubernetes:
  apiVersion: workload.kcp.io/v1alpha1
  kind: APIExport
  metadata:
    creationTimestamp: "2026-12-30T06:38:24Z"
    generation: 1
    managedFields:
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:resources:
            .: {}
            k:{"group":"","resource":"persistentvolumeclaims"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"","resource":"pods"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"","resource":"services"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"apps","resource":"daemonsets"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"apps","resource":"deployments"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"apps","resource":"statefulsets"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"autoscaling","resource":"horizontalpodautoscalers"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"batch","resource":"cronjobs"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"batch","resource":"jobs"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"networking.k8s.io","resource":"ingresses"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"networking.k8s.io","resource":"networkpolicies"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"policy","resource":"poddisruptionbudgets"}:
              .: {}
              f:group: {}
              f:resource: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:24Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:latestResourceSchemas:
            .: {}
            v:"rev-0a5dc9e037d6c309.jobs.batch": {}
            v:"rev-0ff06c5273e0dca6.poddisruptionbudgets.policy": {}
            v:"rev-5e4fe3b082c92705.pods.core": {}
            v:"rev-07de9b272e403211.persistentvolumeclaims.core": {}
            v:"rev-63ae670c2f1c8813.deployments.apps": {}
            v:"rev-88f58d5ebef713c4.horizontalpodautoscalers.autoscaling": {}
            v:"rev-1979559bdb990b99.daemonsets.apps": {}
            v:"rev-48530815d5c315fa.ingresses.networking.k8s.io": {}
            v:"rev-a13c30afef74dc07.cronjobs.batch": {}
            v:"rev-ae2d9d4156cd05f9.services.core": {}
            v:"rev-d51c67f10e3c98b7.statefulsets.apps": {}
            v:"rev-e63f96ce79057d18.networkpolicies.networking.k8s.io": {}
          f:observedGeneration: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:31Z"
    name: kubernetes
    namespace: default
    uid: 1e9fda07-bc6c-4294-b110-b3a7ea4f0b47
  spec:
    resources:
    - group: ""
      resource: pods
    - group: ""
      resource: persistentvolumeclaims
    - group: autoscaling
      resource: horizontalpodautoscalers
    - group: apps
      resource: deployments
    - group: apps
      resource: statefulsets
    - group: apps
      resource: daemonsets
    - group: batch
      resource: jobs
    - group: batch
      resource: cronjobs
    - group: ""
      resource: services
    - group: networking.k8s.io
      resource: ingresses
    - group: networking.k8s.io
      resource: networkpolicies
    - group: policy
      resource: poddisruptionbudgets
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:24Z"
      message: Exports 12 resources, and has a schema for 12.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    latestResourceSchemas:
    - rev-5e4fe3b082c92705.pods.core
    - rev-07de9b272e403211.persistentvolumeclaims.core
    - rev-88f58d5ebef713c4.horizontalpodautoscalers.autoscaling
    - rev-63ae670c2f1c8813.deployments.apps
    - rev-d51c67f10e3c98b7.statefulsets.apps
    - rev-1979559bdb990b99.daemonsets.apps
    - rev-0a5dc9e037d6c309.jobs.batch
    - rev-a13c30afef74dc07.cronjobs.batch
    - rev-ae2d9d4156cd05f9.services.core
    - rev-48530815d5c315fa.ingresses.networking.k8s.io
    - rev-e63f96ce79057d18.networkpolicies.networking.k8s.io
    - rev-0ff06c5273e0dca6.poddisruptionbudgets.policy
    observedGeneration: 1
/registry/workload.kcp.io/apiexports/holdfast-compute/kubernetes:
  apiVersion: workload.kcp.io/v1alpha1
  kind: APIExport
  metadata:
    creationTimestamp: "2026-12-30T06:38:23Z"
    generation: 1
    managedFields:
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:resources:
            .: {}
            k:{"group":"","resource":"persistentvolumeclaims"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"","resource":"pods"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"","resource":"services"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"apps","resource":"daemonsets"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"apps","resource":"deployments"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"apps","resource":"statefulsets"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"autoscaling","resource":"horizontalpodautoscalers"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"batch","resource":"cronjobs"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"batch","resource":"jobs"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"networking.k8s.io","resource":"ingresses"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"networking.k8s.io","resource":"networkpolicies"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"policy","resource":"poddisruptionbudgets"}:
              .: {}
              f:group: {}
              f:resource: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:23Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:23Z"
    name: kubernetes
    namespace: holdfast-compute
    uid: 88ca0602-3fc8-4126-8824-90a2b5f6bd45
  spec:
    resources:
    - group: ""
      resource: pods
    - group: ""
      resource: persistentvolumeclaims
    - group: autoscaling
      resource: horizontalpodautoscalers
    - group: apps
      resource: deployments
    - group: apps
      resource: statefulsets
    - group: apps
      resource: daemonsets
    - group: batch
      resource: jobs
    - group: batch
      resource: cronjobs
    - group: ""
      resource: services
    - group: networking.k8s.io
      resource: ingresses
    - group: networking.k8s.io
      resource: networkpolicies
    - group: policy
      resource: poddisruptionbudgets
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:23Z"
      message: Exports 12 resources, and has a schema for 0.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    observedGeneration: 1
/registry/workload.kcp.io/apiexports/kiosk/kubernetes:
  apiVersion: workload.kcp.io/v1alpha1
  kind: APIExport
  metadata:
    creationTimestamp: "2026-12-30T06:38:35Z"
    generation: 1
    managedFields:
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:resources:
            .: {}
            k:{"group":"","resource":"persistentvolumeclaims"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"","resource":"pods"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"","resource":"services"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"apps","resource":"daemonsets"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"apps","resource":"deployments"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"apps","resource":"statefulsets"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"autoscaling","resource":"horizontalpodautoscalers"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"batch","resource":"cronjobs"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"batch","resource":"jobs"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"networking.k8s.io","resource":"ingresses"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"networking.k8s.io","resource":"networkpolicies"}:
              .: {}
              f:group: {}
              f:resource: {}
            k:{"group":"policy","resource":"poddisruptionbudgets"}:
              .: {}
              f:group: {}
              f:resource: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:35Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:latestResourceSchemas:
            .: {}
            v:"rev-07de9b272e403211.persistentvolumeclaims.core": {}
            v:"rev-0a5dc9e037d6c309.jobs.batch": {}
            v:"rev-0ff06c5273e0dca6.poddisruptionbudgets.policy": {}
            v:"rev-5e4fe3b082c92705.pods.core": {}
            v:"rev-63ae670c2f1c8813.deployments.apps": {}
            v:"rev-88f58d5ebef713c4.horizontalpodautoscalers.autoscaling": {}
            v:"rev-1979559bdb990b99.daemonsets.apps": {}
            v:"rev-48530815d5c315fa.ingresses.networking.k8s.io": {}
            v:"rev-a13c30afef74dc07.cronjobs.batch": {}
            v:"rev-ae2d9d4156cd05f9.services.core": {}
            v:"rev-d51c67f10e3c98b7.statefulsets.apps": {}
            v:"rev-e63f96ce79057d18.networkpolicies.networking.k8s.io": {}
          f:observedGeneration: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:44Z"
    name: kubernetes
    namespace: kiosk
    uid: a83dbb5d-81b4-4864-af7a-5c64a180e720
  spec:
    resources:
    - group: ""
      resource: pods
    - group: ""
      resource: persistentvolumeclaims
    - group: autoscaling
      resource: horizontalpodautoscalers
    - group: apps
      resource: deployments
    - group: apps
      resource: statefulsets
    - group: apps
      resource: daemonsets
    - group: batch
      resource: jobs
    - group: batch
      resource: cronjobs
    - group: ""
      resource: services
    - group: networking.k8s.io
      resource: ingresses
    - group: networking.k8s.io
      resource: networkpolicies
    - group: policy
      resource: poddisruptionbudgets
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:36Z"
      message: Exports 12 resources, and has a schema for 12.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    latestResourceSchemas:
    - rev-5e4fe3b082c92705.pods.core
    - rev-07de9b272e403211.persistentvolumeclaims.core
    - rev-88f58d5ebef713c4.horizontalpodautoscalers.autoscaling
    - rev-63ae670c2f1c8813.deployments.apps
    - rev-d51c67f10e3c98b7.statefulsets.apps
    - rev-1979559bdb990b99.daemonsets.apps
    - rev-0a5dc9e037d6c309.jobs.batch
    - rev-a13c30afef74dc07.cronjobs.batch
    - rev-ae2d9d4156cd05f9.services.core
    - rev-48530815d5c315fa.ingresses.networking.k8s.io
    - rev-e63f96ce79057d18.networkpolicies.networking.k8s.io
    - rev-0ff06c5273e0dca6.poddisruptionbudgets.policy
    observedGeneration: 1
/registry/workload.kcp.io/assignments/default/default-east-664aa8dc:
  apiVersion: workload.kcp.io/v1alpha1
  kind: Assignment
  metadata:
    creationTimestamp: "2026-12-30T06:38:32Z"
    generation: 1
    managedFields:
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:namespace: {}
          f:placements:
            .: {}
            v:"placement-3c602fde": {}
          f:primary: {}
          f:targetRef:
            .: {}
            f:name: {}
            f:workspace: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:32Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:failed: {}
          f:observedGeneration: {}
          f:ready: {}
          f:state: {}
          f:synced: {}
          f:targetNamespace: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:34Z"
    name: default-east-664aa8dc
    namespace: default
    uid: be71aa79-4135-4fea-bf49-6715f521e563
  spec:
    namespace: default
    placements:
    - placement-3c602fde
    primary: true
    targetRef:
      name: east
      workspace: root
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:34Z"
      message: Every original is applied, and every workload is current.
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    failed: 0
    observedGeneration: 1
    ready: 1
    state: Available
    synced: 1
    targetNamespace: default-ba22351c
/registry/workload.kcp.io/assignments/default/shop-east-9c8792c8:
  apiVersion: workload.kcp.io/v1alpha1
  kind: Assignment
  metadata:
    creationTimestamp: "2026-12-30T06:38:32Z"
    generation: 1
    managedFields:
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:namespace: {}
          f:placements:
            .: {}
            v:"placement-3c602fde": {}
          f:primary: {}
          f:targetRef:
            .: {}
            f:name: {}
            f:workspace: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:32Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:failed: {}
          f:holdsState: {}
          f:observedGeneration: {}
          f:ready: {}
          f:state: {}
          f:synced: {}
          f:targetNamespace: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:51Z"
    name: shop-east-9c8792c8
    namespace: default
    uid: 93cc45b3-d8ac-47e1-9141-70ff850df750
  spec:
    namespace: shop
    placements:
    - placement-3c602fde
    primary: true
    targetRef:
      name: east
      workspace: root
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:49Z"
      message: Every original is applied, and every workload is current.
      observedGeneration: 1
      reason: Available
      status: "True"
      type: Ready
    failed: 0
    holdsState: true
    observedGeneration: 1
    ready: 8
    state: Available
    synced: 8
    targetNamespace: shop
/registry/workload.kcp.io/assignments/kiosk/kiosk-edge-37cee3c4:
  apiVersion: workload.kcp.io/v1alpha1
  kind: Assignment
  metadata:
    creationTimestamp: "2026-12-30T06:38:44Z"
    generation: 2
    managedFields:
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:namespace: {}
          f:placements:
            .: {}
            v:"placement-d9c76f77": {}
          f:primary: {}
          f:targetRef:
            .: {}
            f:name: {}
            f:workspace: {}
          f:tombstones:
            .: {}
            k:{"uid":"2476d114-09bd-4156-afec-c6b164311fd9"}:
              .: {}
              f:deletedAt: {}
              f:group: {}
              f:name: {}
              f:resource: {}
              f:uid: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:54Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"DeletionWaiting"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:failed: {}
          f:holdsState: {}
          f:observedGeneration: {}
          f:ready: {}
          f:state: {}
          f:synced: {}
          f:targetNamespace: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:55Z"
    name: kiosk-edge-37cee3c4
    namespace: kiosk
    uid: 2c930aae-3e7d-4251-9df0-8e471f7fd743
  spec:
    namespace: kiosk
    placements:
    - placement-d9c76f77
    primary: true
    targetRef:
      name: edge
      workspace: root:kiosk
    tombstones:
    - deletedAt: "2026-12-30T06:38:54Z"
      group: ""
      name: receipts
      resource: configmaps
      uid: 2476d114-09bd-4156-afec-c6b164311fd9
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:54Z"
      message: Changes wait for the target to be unpaused.
      observedGeneration: 2
      reason: Paused
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-30T06:38:54Z"
      message: The deletion of configmaps/receipts waits for the target until 2026-12-30T06:48:54Z.
        After that it is finished on the target when that can be written.
      observedGeneration: 2
      reason: WaitingForTarget
      status: "True"
      type: DeletionWaiting
    failed: 0
    holdsState: true
    observedGeneration: 2
    ready: 2
    state: Paused
    synced: 2
    targetNamespace: kiosk
/registry/workload.kcp.io/placements/default/placement-3c602fde:
  apiVersion: workload.kcp.io/v1alpha1
  kind: Placement
  metadata:
    creationTimestamp: "2026-12-30T06:38:31Z"
    generation: 1
    managedFields:
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:locationWorkspace: {}
          f:scheduling:
            .: {}
            f:type: {}
          f:statefulPolicy: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:31Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:available: {}
          f:chosen: {}
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:namespaces: {}
          f:observedGeneration: {}
          f:targets: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:49Z"
    name: placement-3c602fde
    namespace: default
    uid: 6455e855-55a7-47eb-87c9-281e14d3cf28
  spec:
    locationWorkspace: root
    scheduling:
      count: 1
      type: Count
    statefulPolicy: Stay
  status:
    available: 1
    chosen: 1
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:31Z"
      message: The placement has the targets that it wants.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    namespaces: 2
    observedGeneration: 1
    targets:
    - holdsState: true
      name: east
      workspace: root
/registry/workload.kcp.io/placements/kiosk/placement-d9c76f77:
  apiVersion: workload.kcp.io/v1alpha1
  kind: Placement
  metadata:
    creationTimestamp: "2026-12-30T06:38:43Z"
    generation: 1
    managedFields:
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:locationWorkspace: {}
          f:scheduling:
            .: {}
            f:type: {}
          f:statefulPolicy: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:43Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:available: {}
          f:chosen: {}
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:namespaces: {}
          f:observedGeneration: {}
          f:targets: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:54Z"
    name: placement-d9c76f77
    namespace: kiosk
    uid: bed5a69a-63ef-4dc9-9454-5951aeb6a81d
  spec:
    locationWorkspace: root:kiosk
    scheduling:
      count: 1
      type: Count
    statefulPolicy: Stay
  status:
    available: 0
    chosen: 1
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:44Z"
      message: The placement has the targets that it wants.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    namespaces: 1
    observedGeneration: 1
    targets:
    - holdsState: true
      name: edge
      workspace: root:kiosk
/registry/workload.kcp.io/synctargets/default/east:
  apiVersion: workload.kcp.io/v1alpha1
  kind: SyncTarget
  metadata:
    creationTimestamp: "2026-12-30T06:38:23Z"
    finalizers:
    - workload.kcp.io/sync
    generation: 1
    labels:
      region: east
    managedFields:
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"workload.kcp.io/sync": {}
          f:labels:
            .: {}
            f:region: {}
        f:spec:
          .: {}
          f:connection:
            .: {}
            f:kubeconfigSecretRef:
              .: {}
              f:name: {}
            f:type: {}
          f:evictionPolicy: {}
          f:heartbeat:
            .: {}
            f:gracePeriod: {}
            f:timeout: {}
          f:namespaceNames: {}
          f:podSecurity: {}
          f:supportedAPIExports: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:24Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:allocatable:
            .: {}
            f:cpu: {}
            f:memory: {}
            f:pods: {}
          f:capacity:
            .: {}
            f:cpu: {}
            f:memory: {}
            f:pods: {}
          f:clusterID: {}
          f:conditions:
            .: {}
            k:{"type":"APIsCompatible"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"APIsDiscovered"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"HeartbeatHealthy"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"InClusterConfig"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"MirrorsCurrent"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"SyncerAuthorized"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:exports: {}
          f:kubernetesVersion: {}
          f:lastSyncerHeartbeatTime: {}
          f:observedGeneration: {}
          f:observedSecretVersion: {}
          f:orphans:
            f:count: {}
            f:sample: {}
          f:owner:
            .: {}
            f:replica: {}
          f:syncedResources: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:50Z"
    name: east
    namespace: default
    uid: 09deda7b-c125-4728-97a3-37210795990e
  spec:
    connection:
      kubeconfigSecretRef:
        name: east-kubeconfig
      type: Kubeconfig
    evictionPolicy: AfterGracePeriod
    heartbeat:
      gracePeriod: 1m0s
      timeout: 10s
    namespaceNames: Keep
    podSecurity: baseline
    supportedAPIExports:
    - export: kubernetes
  status:
    allocatable:
      cpu: "64"
      memory: 256Gi
      pods: 4k
    capacity:
      cpu: "64"
      memory: 256Gi
      pods: 4k
    clusterID: b421525b-2aa6-4361-8b4c-ad1ddcb94a83
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:24Z"
      message: Pods are led to the hub at https://hub.invalid:6443.
      observedGeneration: 1
      reason: LeadsToHub
      status: "True"
      type: InClusterConfig
    - lastTransitionTime: "2026-12-30T06:38:24Z"
      message: The target answers.
      observedGeneration: 1
      reason: Healthy
      status: "True"
      type: HeartbeatHealthy
    - lastTransitionTime: "2026-12-30T06:38:31Z"
      message: The target takes every exported resource.
      observedGeneration: 1
      reason: ResourcesAccepted
      status: "True"
      type: APIsCompatible
    - lastTransitionTime: "2026-12-30T06:38:31Z"
      message: The target allows all that is needed.
      observedGeneration: 1
      reason: Authorized
      status: "True"
      type: SyncerAuthorized
    - lastTransitionTime: "2026-12-30T06:38:31Z"
      message: The target answers, and is being synced.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-30T06:38:31Z"
      message: The target's APIs can be read.
      observedGeneration: 1
      reason: Discovered
      status: "True"
      type: APIsDiscovered
    - lastTransitionTime: "2026-12-30T06:38:31Z"
      message: The hub shows what is born on the target.
      observedGeneration: 1
      reason: Mirrored
      status: "True"
      type: MirrorsCurrent
    exports:
    - export: kubernetes
      path: root
    kubernetesVersion: v1.34.3
    lastSyncerHeartbeatTime: "2026-12-30T06:38:24Z"
    observedGeneration: 1
    observedSecretVersion: "273"
    orphans:
      count: 1
      sample:
      - group: apps
        name: legacy
        namespace: shop
        reason: Detached
        resource: deployments
        uid: 0e30c8c6-77df-4fe8-a0ac-ebe114195a6b
    owner:
      replica: holdfast-replica
    syncedResources:
    - group: batch
      resource: cronjobs
      schema: rev-a13c30afef74dc07.cronjobs.batch
      state: Accepted
      versions:
      - v1
    - group: apps
      resource: daemonsets
      schema: rev-1979559bdb990b99.daemonsets.apps
      state: Accepted
      versions:
      - v1
    - group: apps
      resource: deployments
      schema: rev-63ae670c2f1c8813.deployments.apps
      state: Accepted
      versions:
      - v1
    - group: autoscaling
      resource: horizontalpodautoscalers
      schema: rev-88f58d5ebef713c4.horizontalpodautoscalers.autoscaling
      state: Accepted
      versions:
      - v2
    - group: networking.k8s.io
      resource: ingresses
      schema: rev-48530815d5c315fa.ingresses.networking.k8s.io
      state: Accepted
      versions:
      - v1
    - group: batch
      resource: jobs
      schema: rev-0a5dc9e037d6c309.jobs.batch
      state: Accepted
      versions:
      - v1
    - group: networking.k8s.io
      resource: networkpolicies
      schema: rev-e63f96ce79057d18.networkpolicies.networking.k8s.io
      state: Accepted
      versions:
      - v1
    - group: ""
      resource: persistentvolumeclaims
      schema: rev-07de9b272e403211.persistentvolumeclaims.core
      state: Accepted
      versions:
      - v1
    - group: policy
      resource: poddisruptionbudgets
      schema: rev-0ff06c5273e0dca6.poddisruptionbudgets.policy
      state: Accepted
      versions:
      - v1
    - group: ""
      resource: pods
      schema: rev-5e4fe3b082c92705.pods.core
      state: Accepted
      versions:
      - v1
    - group: ""
      resource: services
      schema: rev-ae2d9d4156cd05f9.services.core
      state: Accepted
      versions:
      - v1
    - group: apps
      resource: statefulsets
      schema: rev-d51c67f10e3c98b7.statefulsets.apps
      state: Accepted
      versions:
      - v1
/registry/workload.kcp.io/synctargets/kiosk/edge:
  apiVersion: workload.kcp.io/v1alpha1
  kind: SyncTarget
  metadata:
    annotations:
      workload.kcp.io/agent-image: example.com/holdfast:release
    creationTimestamp: "2026-12-30T06:38:34Z"
    finalizers:
    - workload.kcp.io/sync
    generation: 3
    managedFields:
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/agent-image: {}
          f:finalizers:
            .: {}
            v:"workload.kcp.io/sync": {}
        f:spec:
          .: {}
          f:connection:
            .: {}
            f:agentTokenHashes:
              .: {}
              v:"sha256:da32af964bb5d907f7f9ab9f4ea496db4d20c904c4b92042a7ab4c26173099b4": {}
            f:type: {}
          f:evictionPolicy: {}
          f:heartbeat:
            .: {}
            f:timeout: {}
          f:namespaceNames: {}
          f:podSecurity: {}
          f:supportedAPIExports: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:34Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:allocatable:
            .: {}
            f:cpu: {}
            f:memory: {}
            f:pods: {}
          f:capacity:
            .: {}
            f:cpu: {}
            f:memory: {}
            f:pods: {}
          f:clusterID: {}
          f:conditions:
            .: {}
            k:{"type":"APIsCompatible"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"APIsDiscovered"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"HeartbeatHealthy"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"InClusterConfig"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"MirrorsCurrent"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"SyncerAuthorized"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:exports: {}
          f:kubernetesVersion: {}
          f:lastSyncerHeartbeatTime: {}
          f:observedGeneration: {}
          f:owner:
            .: {}
            f:replica: {}
            f:tunnel: {}
          f:syncedResources: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:55Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:heartbeat:
            f:gracePeriod: {}
          f:paused: {}
      manager: kubectl-patch
      operation: Update
      time: "2026-12-30T06:38:55Z"
    name: edge
    namespace: kiosk
    uid: ad464958-e139-47c4-9cb3-cfeb013ae952
  spec:
    connection:
      agentTokenHashes:
      - sha256:da32af964bb5d907f7f9ab9f4ea496db4d20c904c4b92042a7ab4c26173099b4
      type: Agent
    evictionPolicy: AfterGracePeriod
    heartbeat:
      gracePeriod: 10m
      timeout: 40s
    namespaceNames: Keep
    paused: true
    podSecurity: baseline
    supportedAPIExports:
    - export: kubernetes
  status:
    allocatable:
      cpu: "64"
      memory: 256Gi
      pods: 4k
    capacity:
      cpu: "64"
      memory: 256Gi
      pods: 4k
    clusterID: b421525b-2aa6-4361-8b4c-ad1ddcb94a83
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:35Z"
      message: Pods are led to the hub at https://hub.invalid:6443.
      observedGeneration: 3
      reason: LeadsToHub
      status: "True"
      type: InClusterConfig
    - lastTransitionTime: "2026-12-30T06:38:41Z"
      message: The target answers.
      observedGeneration: 3
      reason: Healthy
      status: "True"
      type: HeartbeatHealthy
    - lastTransitionTime: "2026-12-30T06:38:44Z"
      message: The target takes every exported resource.
      observedGeneration: 3
      reason: ResourcesAccepted
      status: "True"
      type: APIsCompatible
    - lastTransitionTime: "2026-12-30T06:38:44Z"
      message: The target allows all that is needed.
      observedGeneration: 3
      reason: Authorized
      status: "True"
      type: SyncerAuthorized
    - lastTransitionTime: "2026-12-30T06:38:44Z"
      message: The target answers. It is paused, so nothing is written to it.
      observedGeneration: 3
      reason: Ready
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-30T06:38:44Z"
      message: The target's APIs can be read.
      observedGeneration: 3
      reason: Discovered
      status: "True"
      type: APIsDiscovered
    - lastTransitionTime: "2026-12-30T06:38:44Z"
      message: The hub shows what is born on the target.
      observedGeneration: 3
      reason: Mirrored
      status: "True"
      type: MirrorsCurrent
    exports:
    - export: kubernetes
      path: root:kiosk
    kubernetesVersion: v1.34.3
    lastSyncerHeartbeatTime: "2026-12-30T06:38:40Z"
    observedGeneration: 3
    orphans:
      count: 0
    owner:
      replica: holdfast-replica
      tunnel: true
    syncedResources:
    - group: batch
      resource: cronjobs
      schema: rev-a13c30afef74dc07.cronjobs.batch
      state: Accepted
      versions:
      - v1
    - group: apps
      resource: daemonsets
      schema: rev-1979559bdb990b99.daemonsets.apps
      state: Accepted
      versions:
      - v1
    - group: apps
      resource: deployments
      schema: rev-63ae670c2f1c8813.deployments.apps
      state: Accepted
      versions:
      - v1
    - group: autoscaling
      resource: horizontalpodautoscalers
      schema: rev-88f58d5ebef713c4.horizontalpodautoscalers.autoscaling
      state: Accepted
      versions:
      - v2
    - group: networking.k8s.io
      resource: ingresses
      schema: rev-48530815d5c315fa.ingresses.networking.k8s.io
      state: Accepted
      versions:
      - v1
    - group: batch
      resource: jobs
      schema: rev-0a5dc9e037d6c309.jobs.batch
      state: Accepted
      versions:
      - v1
    - group: networking.k8s.io
      resource: networkpolicies
      schema: rev-e63f96ce79057d18.networkpolicies.networking.k8s.io
      state: Accepted
      versions:
      - v1
    - group: ""
      resource: persistentvolumeclaims
      schema: rev-07de9b272e403211.persistentvolumeclaims.core
      state: Accepted
      versions:
      - v1
    - group: policy
      resource: poddisruptionbudgets
      schema: rev-0ff06c5273e0dca6.poddisruptionbudgets.policy
      state: Accepted
      versions:
      - v1
    - group: ""
      resource: pods
      schema: rev-5e4fe3b082c92705.pods.core
      state: Accepted
      versions:
      - v1
    - group: ""
      resource: services
      schema: rev-ae2d9d4156cd05f9.services.core
      state: Accepted
      versions:
      - v1
    - group: apps
      resource: statefulsets
      schema: rev-d51c67f10e3c98b7.statefulsets.apps
      state: Accepted
      versions:
      - v1
/registry/workload.kcp.io/workspaces/compute:
  apiVersion: workload.kcp.io/v1alpha1
  kind: Workspace
  metadata:
    creationTimestamp: "2026-12-30T06:38:23Z"
    generation: 1
    managedFields:
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:namespace: {}
          f:path: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:23Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:23Z"
    name: compute
    uid: 5e228986-2d62-4a4d-89ab-80208dfa877b
  spec:
    namespace: holdfast-compute
    path: root:compute
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:23Z"
      message: The workspace is ready.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    observedGeneration: 1
/registry/workload.kcp.io/workspaces/kiosk:
  apiVersion: workload.kcp.io/v1alpha1
  kind: Workspace
  metadata:
    creationTimestamp: "2026-12-30T06:38:33Z"
    generation: 1
    managedFields:
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:namespace: {}
          f:path: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:33Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:33Z"
    name: kiosk
    uid: c4ec7405-64d7-419c-8a63-ace8ba672cba
  spec:
    namespace: kiosk
    path: root:kiosk
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:33Z"
      message: The workspace is ready.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    observedGeneration: 1
/registry/workload.kcp.io/workspaces/root:
  apiVersion: workload.kcp.io/v1alpha1
  kind: Workspace
  metadata:
    annotations:
      workload.kcp.io/hub-id: c9510447-9d66-43c9-be99-4d25330bc746
      workload.kcp.io/hub-kind: control-plane
    creationTimestamp: "2026-12-30T06:38:22Z"
    generation: 1
    managedFields:
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/hub-id: {}
            f:workload.kcp.io/hub-kind: {}
        f:spec:
          .: {}
          f:namespace: {}
          f:path: {}
          f:publishAPIGroups:
            .: {}
            v:"*": {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:22Z"
    - apiVersion: workload.kcp.io/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
      manager: holdfast
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:23Z"
    name: root
    uid: 31fa8f61-6885-4cac-a683-c2a00046b62d
  spec:
    namespace: default
    path: root
    publishAPIGroups:
    - '*'
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:23Z"
      message: The workspace is ready.
      observedGeneration: 1
      reason: Ready
      status: "True"
      type: Ready
    observedGeneration: 1
