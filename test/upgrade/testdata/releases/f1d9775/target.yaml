# Written by TestRecord. Do not edit.
# TEST ONLY: every key and token here was made for this test, is public, and guards nothing.
/registry/clusterrolebindings/holdfast-agent-edge-e36f1f89:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    creationTimestamp: "2026-12-30T06:38:37Z"
    labels:
      app.kubernetes.io/instance: holdfast-agent-edge-e36f1f89
      app.kubernetes.io/name: holdfast-agent
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
        f:roleRef: {}
        f:subjects: {}
      manager: kubectl
      operation: Apply
      time: "2026-12-30T06:38:37Z"
    name: holdfast-agent-edge-e36f1f89
    uid: 5b03fb8d-d893-4c0b-b1f4-e78a33c7039e
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: holdfast-agent-edge-e36f1f89
  subjects:
  - kind: ServiceAccount
    name: holdfast-agent-edge-e36f1f89
    namespace: holdfast-agent-edge-e36f1f89
/registry/clusterroles/holdfast-agent-edge-e36f1f89:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    creationTimestamp: "2026-12-30T06:38:37Z"
    labels:
      app.kubernetes.io/instance: holdfast-agent-edge-e36f1f89
      app.kubernetes.io/name: holdfast-agent
    managedFields:
    - apiVersion: rbac.authorization.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
        f:rules: {}
      manager: kubectl
      operation: Apply
      time: "2026-12-30T06:38:37Z"
    name: holdfast-agent-edge-e36f1f89
    uid: dfd84f00-52fb-4db1-878c-ac531710921b
  rules:
  - apiGroups:
    - ""
    resources:
    - configmaps
    - namespaces
    - persistentvolumeclaims
    - pods
    - secrets
    - services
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
    - endpoints
    - limitranges
    - nodes
    - podtemplates
    - replicationcontrollers
    - resourcequotas
    - serviceaccounts
    verbs:
    - list
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - pods/attach
    - pods/exec
    - pods/portforward
    verbs:
    - create
    - get
  - apiGroups:
    - ""
    resources:
    - pods/ephemeralcontainers
    - pods/status
    verbs:
    - patch
  - apiGroups:
    - ""
    resources:
    - pods/log
    verbs:
    - get
  - apiGroups:
    - apiextensions.k8s.io
    resources:
    - customresourcedefinitions
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - controllerrevisions
    verbs:
    - list
  - apiGroups:
    - apps
    resources:
    - daemonsets
    - deployments
    - statefulsets
    verbs:
    - create
    - delete
    - get
    - list
    - patch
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
    - authorization.k8s.io
    resources:
    - selfsubjectaccessreviews
    - selfsubjectrulesreviews
    verbs:
    - create
  - apiGroups:
    - autoscaling
    resources:
    - horizontalpodautoscalers
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - batch
    resources:
    - cronjobs
    - jobs
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - certificates.k8s.io
    resources:
    - podcertificaterequests
    verbs:
    - list
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leasecandidates
    - leases
    verbs:
    - list
  - apiGroups:
    - discovery.k8s.io
    resources:
    - endpointslices
    verbs:
    - list
  - apiGroups:
    - lifecycle.k8s.io
    resources:
    - evictionrequests
    - evictions
    verbs:
    - list
  - apiGroups:
    - networking.k8s.io
    resources:
    - ingresses
    - networkpolicies
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - policy
    resources:
    - poddisruptionbudgets
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - rolebindings
    - roles
    verbs:
    - list
  - apiGroups:
    - resource.k8s.io
    resources:
    - resourceclaims
    - resourceclaimtemplates
    verbs:
    - list
  - apiGroups:
    - scheduling.k8s.io
    resources:
    - compositepodgroups
    - podgroups
    - workloads
    verbs:
    - list
  - apiGroups:
    - storage.k8s.io
    resources:
    - csistoragecapacities
    verbs:
    - list
/registry/configmaps/default-ba22351c/kube-root-ca.crt:
  apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBdjCCARygAwIBAgIUEG3SeiKb45nuoUdbYdU+KN8yAVMwCgYIKoZIzj0EAwIw
      GDEWMBQGA1UEAxMNaG9sZGZhc3QtZWFzdDAgFw03MDAxMDEwMDAwMDBaGA85OTk5
      MTIzMTIzNTk1OVowGDEWMBQGA1UEAxMNaG9sZGZhc3QtZWFzdDBZMBMGByqGSM49
      AgEGCCqGSM49AwEHA0IABB4eHm0lSh8jXc5eDgcsVsCUeoyikJ+xJcBNreUKLUHp
      m1SyAzOInad493rJLaj22BGcwjC0mJOXLvkVLGfKpc2jQjBAMA4GA1UdDwEB/wQE
      AwICBDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBRZ1tfh5YgRjBYebt7Uw3w5
      3I329TAKBggqhkjOPQQDAgNIADBFAiBs3kfaZt34Wg+U2Bf+4Crif1f81rqlETNu
      g6y+0skT8gIhALkhwITKlMEHIL9H3pNeeWvhtETWYrjx7hhzhrKFL/4y
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes.io/description: Contains a CA bundle that can be used to verify the
        kube-apiserver when using internal endpoints such as the internal service
        IP or kubernetes.default.svc. No other usage is guaranteed across distributions
        of Kubernetes clusters.
    creationTimestamp: "2026-12-30T06:38:32Z"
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
      time: "2026-12-30T06:38:32Z"
    name: kube-root-ca.crt
    namespace: default-ba22351c
    uid: 04e74bbf-7244-4664-b50f-fd794d8332a0
/registry/configmaps/default-ba22351c/notes:
  apiVersion: v1
  data:
    edition: first
  kind: ConfigMap
  metadata:
    annotations:
      workload.kcp.io/origin: '{"name":"notes","uid":"2bbb35c3-b6fe-41f1-888a-005f4e9e60da","assignment":"be71aa79-4135-4fea-bf49-6715f521e563","stamp":"1798612700809348.3","hash":"3b4eccbb033ccd5af5aa265c284b347b"}'
    creationTimestamp: "2026-12-30T06:38:33Z"
    labels:
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:edition: {}
        f:metadata:
          f:annotations:
            f:workload.kcp.io/origin: {}
          f:labels:
            f:workload.kcp.io/owner: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:33Z"
    name: notes
    namespace: default-ba22351c
    uid: 1b405f5c-f7b6-4c92-9150-1a5ff1307582
/registry/configmaps/default/kube-root-ca.crt:
  apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBdjCCARygAwIBAgIUEG3SeiKb45nuoUdbYdU+KN8yAVMwCgYIKoZIzj0EAwIw
      GDEWMBQGA1UEAxMNaG9sZGZhc3QtZWFzdDAgFw03MDAxMDEwMDAwMDBaGA85OTk5
      MTIzMTIzNTk1OVowGDEWMBQGA1UEAxMNaG9sZGZhc3QtZWFzdDBZMBMGByqGSM49
      AgEGCCqGSM49AwEHA0IABB4eHm0lSh8jXc5eDgcsVsCUeoyikJ+xJcBNreUKLUHp
      m1SyAzOInad493rJLaj22BGcwjC0mJOXLvkVLGfKpc2jQjBAMA4GA1UdDwEB/wQE
      AwICBDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBRZ1tfh5YgRjBYebt7Uw3w5
      3I329TAKBggqhkjOPQQDAgNIADBFAiBs3kfaZt34Wg+U2Bf+4Crif1f81rqlETNu
      g6y+0skT8gIhALkhwITKlMEHIL9H3pNeeWvhtETWYrjx7hhzhrKFL/4y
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
    uid: a17c13d2-94ff-4e6e-a331-e1cc68434fa4
/registry/configmaps/holdfast-agent-edge-e36f1f89/kube-root-ca.crt:
  apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBdjCCARygAwIBAgIUEG3SeiKb45nuoUdbYdU+KN8yAVMwCgYIKoZIzj0EAwIw
      GDEWMBQGA1UEAxMNaG9sZGZhc3QtZWFzdDAgFw03MDAxMDEwMDAwMDBaGA85OTk5
      MTIzMTIzNTk1OVowGDEWMBQGA1UEAxMNaG9sZGZhc3QtZWFzdDBZMBMGByqGSM49
      AgEGCCqGSM49AwEHA0IABB4eHm0lSh8jXc5eDgcsVsCUeoyikJ+xJcBNreUKLUHp
      m1SyAzOInad493rJLaj22BGcwjC0mJOXLvkVLGfKpc2jQjBAMA4GA1UdDwEB/wQE
      AwICBDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBRZ1tfh5YgRjBYebt7Uw3w5
      3I329TAKBggqhkjOPQQDAgNIADBFAiBs3kfaZt34Wg+U2Bf+4Crif1f81rqlETNu
      g6y+0skT8gIhALkhwITKlMEHIL9H3pNeeWvhtETWYrjx7hhzhrKFL/4y
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes.io/description: Contains a CA bundle that can be used to verify the
        kube-apiserver when using internal endpoints such as the internal service
        IP or kubernetes.default.svc. No other usage is guaranteed across distributions
        of Kubernetes clusters.
    creationTimestamp: "2026-12-30T06:38:37Z"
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
      time: "2026-12-30T06:38:37Z"
    name: kube-root-ca.crt
    namespace: holdfast-agent-edge-e36f1f89
    uid: 6d6e4c0a-a0f0-4c6e-8df7-d07deda36d65
/registry/configmaps/kiosk/kube-root-ca.crt:
  apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBdjCCARygAwIBAgIUEG3SeiKb45nuoUdbYdU+KN8yAVMwCgYIKoZIzj0EAwIw
      GDEWMBQGA1UEAxMNaG9sZGZhc3QtZWFzdDAgFw03MDAxMDEwMDAwMDBaGA85OTk5
      MTIzMTIzNTk1OVowGDEWMBQGA1UEAxMNaG9sZGZhc3QtZWFzdDBZMBMGByqGSM49
      AgEGCCqGSM49AwEHA0IABB4eHm0lSh8jXc5eDgcsVsCUeoyikJ+xJcBNreUKLUHp
      m1SyAzOInad493rJLaj22BGcwjC0mJOXLvkVLGfKpc2jQjBAMA4GA1UdDwEB/wQE
      AwICBDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBRZ1tfh5YgRjBYebt7Uw3w5
      3I329TAKBggqhkjOPQQDAgNIADBFAiBs3kfaZt34Wg+U2Bf+4Crif1f81rqlETNu
      g6y+0skT8gIhALkhwITKlMEHIL9H3pNeeWvhtETWYrjx7hhzhrKFL/4y
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes.io/description: Contains a CA bundle that can be used to verify the
        kube-apiserver when using internal endpoints such as the internal service
        IP or kubernetes.default.svc. No other usage is guaranteed across distributions
        of Kubernetes clusters.
    creationTimestamp: "2026-12-30T06:38:45Z"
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
      time: "2026-12-30T06:38:45Z"
    name: kube-root-ca.crt
    namespace: kiosk
    uid: 3bbcee05-d3a9-4cce-8d1f-c51e6d837584
/registry/configmaps/kiosk/receipts:
  apiVersion: v1
  data:
    edition: first
  kind: ConfigMap
  metadata:
    annotations:
      workload.kcp.io/origin: '{"name":"receipts","uid":"2476d114-09bd-4156-afec-c6b164311fd9","assignment":"2c930aae-3e7d-4251-9df0-8e471f7fd743","stamp":"1798612700809348.5","hash":"f9539a2aa43a4c03bd1a42e2f15869ab","stateful":true}'
    creationTimestamp: "2026-12-30T06:38:45Z"
    labels:
      workload.kcp.io/owner: e36f1f89b84aaefcd6adc574b266bf3e
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:edition: {}
        f:metadata:
          f:annotations:
            f:workload.kcp.io/origin: {}
          f:labels:
            f:workload.kcp.io/owner: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:45Z"
    name: receipts
    namespace: kiosk
    uid: ace5c177-cc30-48fc-9871-e72a50e86b64
/registry/configmaps/kiosk/settings:
  apiVersion: v1
  data:
    edition: first
  kind: ConfigMap
  metadata:
    annotations:
      workload.kcp.io/origin: '{"name":"settings","uid":"b50c3fa0-8ea3-4bcd-85f1-77d87c58b958","assignment":"2c930aae-3e7d-4251-9df0-8e471f7fd743","stamp":"1798612700809348.4","hash":"464b9973e0ba8fa8462327af1677050b"}'
    creationTimestamp: "2026-12-30T06:38:45Z"
    labels:
      workload.kcp.io/owner: e36f1f89b84aaefcd6adc574b266bf3e
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:edition: {}
        f:metadata:
          f:annotations:
            f:workload.kcp.io/origin: {}
          f:labels:
            f:workload.kcp.io/owner: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:45Z"
    name: settings
    namespace: kiosk
    uid: 4db223e7-6512-4217-b9e4-2ebceb603579
/registry/configmaps/shop/kube-root-ca.crt:
  apiVersion: v1
  data:
    ca.crt: |
      -----BEGIN CERTIFICATE-----
      MIIBdjCCARygAwIBAgIUEG3SeiKb45nuoUdbYdU+KN8yAVMwCgYIKoZIzj0EAwIw
      GDEWMBQGA1UEAxMNaG9sZGZhc3QtZWFzdDAgFw03MDAxMDEwMDAwMDBaGA85OTk5
      MTIzMTIzNTk1OVowGDEWMBQGA1UEAxMNaG9sZGZhc3QtZWFzdDBZMBMGByqGSM49
      AgEGCCqGSM49AwEHA0IABB4eHm0lSh8jXc5eDgcsVsCUeoyikJ+xJcBNreUKLUHp
      m1SyAzOInad493rJLaj22BGcwjC0mJOXLvkVLGfKpc2jQjBAMA4GA1UdDwEB/wQE
      AwICBDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBRZ1tfh5YgRjBYebt7Uw3w5
      3I329TAKBggqhkjOPQQDAgNIADBFAiBs3kfaZt34Wg+U2Bf+4Crif1f81rqlETNu
      g6y+0skT8gIhALkhwITKlMEHIL9H3pNeeWvhtETWYrjx7hhzhrKFL/4y
      -----END CERTIFICATE-----
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes.io/description: Contains a CA bundle that can be used to verify the
        kube-apiserver when using internal endpoints such as the internal service
        IP or kubernetes.default.svc. No other usage is guaranteed across distributions
        of Kubernetes clusters.
    creationTimestamp: "2026-12-30T06:38:32Z"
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
      time: "2026-12-30T06:38:32Z"
    name: kube-root-ca.crt
    namespace: shop
    uid: 2f572450-0e2b-482a-842a-3e06a5077183
/registry/configmaps/shop/settings:
  apiVersion: v1
  data:
    edition: first
  kind: ConfigMap
  metadata:
    annotations:
      workload.kcp.io/origin: '{"name":"settings","uid":"f8518ef3-47c5-410d-9490-cbc91331011e","assignment":"93cc45b3-d8ac-47e1-9141-70ff850df750","stamp":"1798612700809348.1","hash":"8ac85ff6602b81eba627fc3fd7b54f1d"}'
    creationTimestamp: "2026-12-30T06:38:32Z"
    labels:
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:edition: {}
        f:metadata:
          f:annotations:
            f:workload.kcp.io/origin: {}
          f:labels:
            f:workload.kcp.io/owner: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:32Z"
    name: settings
    namespace: shop
    uid: bff5f2ce-2d81-49fe-8306-76cc18f12330
/registry/controllerrevisions/shop/db-58786ff767:
  apiVersion: apps/v1
  data:
    spec:
      template:
        $patch: replace
        metadata:
          annotations:
            workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
          labels:
            app: db
        spec:
          automountServiceAccountToken: false
          containers:
          - env:
            - name: KUBERNETES_SERVICE_HOST
              value: hub.invalid
            - name: KUBERNETES_SERVICE_PORT
              value: "6443"
            image: example.com/db:1
            imagePullPolicy: IfNotPresent
            name: main
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            volumeMounts:
            - mountPath: /data
              name: data
            - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
              name: holdfast-hub-access
              readOnly: true
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
          volumes:
          - name: holdfast-hub-access
            secret:
              defaultMode: 420
              secretName: holdfast-token-default-4e421c1bf955
  kind: ControllerRevision
  metadata:
    annotations:
      workload.kcp.io/origin: '{"name":"db","uid":"a1baf0b4-4ffd-49e1-a040-9035885d2c19","assignment":"93cc45b3-d8ac-47e1-9141-70ff850df750","stamp":"1798612700809348.2","hash":"b477ee1f284884fa10b2c21a1bbfef8a","stateful":true}'
    creationTimestamp: "2026-12-30T06:38:35Z"
    labels:
      app: db
      controller.kubernetes.io/hash: 58786ff767
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: {}
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/origin: {}
          f:labels:
            .: {}
            f:app: {}
            f:controller.kubernetes.io/hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"1207aad0-92b1-41e3-a6d4-8682c7539990"}: {}
        f:revision: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:35Z"
    name: db-58786ff767
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: db
      uid: 1207aad0-92b1-41e3-a6d4-8682c7539990
    uid: 367f066e-6233-48ba-b360-d66eb0fa47bf
  revision: 1
/registry/deployments/holdfast-agent-edge-e36f1f89/holdfast-agent-edge-e36f1f89:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-30T06:38:37Z"
    generation: 1
    labels:
      app.kubernetes.io/instance: holdfast-agent-edge-e36f1f89
      app.kubernetes.io/name: holdfast-agent
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
        f:spec:
          f:replicas: {}
          f:selector: {}
          f:strategy:
            f:rollingUpdate:
              f:maxSurge: {}
              f:maxUnavailable: {}
            f:type: {}
          f:template:
            f:metadata:
              f:annotations:
                f:workload.kcp.io/secret-digest: {}
              f:labels:
                f:app.kubernetes.io/instance: {}
                f:app.kubernetes.io/name: {}
            f:spec:
              f:containers:
                k:{"name":"agent"}:
                  .: {}
                  f:args: {}
                  f:image: {}
                  f:livenessProbe:
                    f:httpGet:
                      f:path: {}
                      f:port: {}
                    f:timeoutSeconds: {}
                  f:name: {}
                  f:ports:
                    k:{"containerPort":8081,"protocol":"TCP"}:
                      .: {}
                      f:containerPort: {}
                      f:name: {}
                      f:protocol: {}
                  f:readinessProbe:
                    f:httpGet:
                      f:path: {}
                      f:port: {}
                    f:timeoutSeconds: {}
                  f:resources:
                    f:limits:
                      f:memory: {}
                    f:requests:
                      f:cpu: {}
                      f:memory: {}
                  f:securityContext:
                    f:allowPrivilegeEscalation: {}
                    f:capabilities:
                      f:drop: {}
                    f:readOnlyRootFilesystem: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    k:{"mountPath":"/etc/holdfast/agent"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                      f:readOnly: {}
              f:nodeSelector: {}
              f:securityContext:
                f:runAsGroup: {}
                f:runAsNonRoot: {}
                f:runAsUser: {}
                f:seccompProfile:
                  f:type: {}
              f:serviceAccountName: {}
              f:volumes:
                k:{"name":"hub"}:
                  .: {}
                  f:name: {}
                  f:secret:
                    f:secretName: {}
      manager: kubectl
      operation: Apply
      time: "2026-12-30T06:38:37Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:deployment.kubernetes.io/revision: {}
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
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:38Z"
    name: holdfast-agent-edge-e36f1f89
    namespace: holdfast-agent-edge-e36f1f89
    uid: 15c00d17-c4e4-42d4-af0a-de90b8223a3d
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app.kubernetes.io/instance: holdfast-agent-edge-e36f1f89
        app.kubernetes.io/name: holdfast-agent
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        annotations:
          workload.kcp.io/secret-digest: 35666dc9cb01e7bc
        labels:
          app.kubernetes.io/instance: holdfast-agent-edge-e36f1f89
          app.kubernetes.io/name: holdfast-agent
      spec:
        containers:
        - args:
          - agent
          - --health-probe-bind-address=:8081
          image: example.com/holdfast:release
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 3
            httpGet:
              path: /healthz
              port: health
              scheme: HTTP
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 5
          name: agent
          ports:
          - containerPort: 8081
            name: health
            protocol: TCP
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /readyz
              port: health
              scheme: HTTP
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /etc/holdfast/agent
            name: hub
            readOnly: true
        dnsPolicy: ClusterFirst
        nodeSelector:
          kubernetes.io/os: linux
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext:
          runAsGroup: 65532
          runAsNonRoot: true
          runAsUser: 65532
          seccompProfile:
            type: RuntimeDefault
        serviceAccount: holdfast-agent-edge-e36f1f89
        serviceAccountName: holdfast-agent-edge-e36f1f89
        terminationGracePeriodSeconds: 30
        volumes:
        - name: hub
          secret:
            defaultMode: 420
            secretName: holdfast-agent-edge-e36f1f89
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:38Z"
      lastUpdateTime: "2026-12-30T06:38:38Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-30T06:38:37Z"
      lastUpdateTime: "2026-12-30T06:38:38Z"
      message: ReplicaSet "holdfast-agent-edge-e36f1f89-79cc6978dc" has successfully
        progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
/registry/deployments/kiosk/web:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      workload.kcp.io/origin: '{"name":"web","uid":"946bbd9c-7533-4c67-a719-ee47ba15b0b6","assignment":"2c930aae-3e7d-4251-9df0-8e471f7fd743","stamp":"1798612700809348.4","hash":"7e4575d6c9a20de7509e327b381d1718"}'
    creationTimestamp: "2026-12-30T06:38:45Z"
    generation: 1
    labels:
      workload.kcp.io/owner: e36f1f89b84aaefcd6adc574b266bf3e
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/origin: {}
          f:labels:
            f:workload.kcp.io/owner: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:replicas: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:strategy:
            f:rollingUpdate:
              f:maxSurge: {}
              f:maxUnavailable: {}
            f:type: {}
          f:template:
            f:metadata:
              f:annotations:
                f:workload.kcp.io/in-cluster: {}
              f:labels:
                f:app: {}
            f:spec:
              f:automountServiceAccountToken: {}
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:env:
                    k:{"name":"KUBERNETES_SERVICE_HOST"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                    k:{"name":"KUBERNETES_SERVICE_PORT"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                      f:readOnly: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
              f:volumes:
                k:{"name":"holdfast-hub-access"}:
                  .: {}
                  f:name: {}
                  f:secret:
                    f:secretName: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:45Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:deployment.kubernetes.io/revision: {}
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
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:46Z"
    name: web
    namespace: kiosk
    uid: ab56e2a8-7966-42b0-8ba5-fd5db1fe7df5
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
        annotations:
          workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
        labels:
          app: web
      spec:
        automountServiceAccountToken: false
        containers:
        - env:
          - name: KUBERNETES_SERVICE_HOST
            value: hub.invalid
          - name: KUBERNETES_SERVICE_PORT
            value: "6443"
          image: example.com/web:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
            name: holdfast-hub-access
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: holdfast-hub-access
          secret:
            defaultMode: 420
            secretName: holdfast-token-default-4e421c1bf955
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
/registry/deployments/shop/legacy:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      workload.kcp.io/origin: '{"name":"legacy","uid":"5c665564-e2fc-4aee-b8ca-7bf47ff44450","assignment":"93cc45b3-d8ac-47e1-9141-70ff850df750","stamp":"1798612700809348.2","hash":"c4f4d0ff1f535bc2d557f58b2e304e53"}'
      workload.kcp.io/orphan: Detached
    creationTimestamp: "2026-12-30T06:38:34Z"
    generation: 2
    labels:
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/origin: {}
          f:labels:
            f:workload.kcp.io/owner: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:replicas: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:strategy:
            f:rollingUpdate:
              f:maxSurge: {}
              f:maxUnavailable: {}
            f:type: {}
          f:template:
            f:metadata:
              f:annotations:
                f:workload.kcp.io/in-cluster: {}
              f:labels:
                f:app: {}
            f:spec:
              f:automountServiceAccountToken: {}
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:env:
                    k:{"name":"KUBERNETES_SERVICE_HOST"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                    k:{"name":"KUBERNETES_SERVICE_PORT"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                      f:readOnly: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
              f:volumes:
                k:{"name":"holdfast-hub-access"}:
                  .: {}
                  f:name: {}
                  f:secret:
                    f:secretName: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:34Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/orphan: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:50Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:deployment.kubernetes.io/revision: {}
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
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:51Z"
    name: legacy
    namespace: shop
    uid: 0e30c8c6-77df-4fe8-a0ac-ebe114195a6b
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: legacy
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        annotations:
          workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
        labels:
          app: legacy
      spec:
        automountServiceAccountToken: false
        containers:
        - env:
          - name: KUBERNETES_SERVICE_HOST
            value: hub.invalid
          - name: KUBERNETES_SERVICE_PORT
            value: "6443"
          image: example.com/legacy:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
            name: holdfast-hub-access
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: holdfast-hub-access
          secret:
            defaultMode: 420
            secretName: holdfast-token-default-4e421c1bf955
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
      message: ReplicaSet "legacy-dcc68c898" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 2
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
/registry/deployments/shop/web:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
      workload.kcp.io/origin: '{"name":"web","uid":"d4c6089a-250f-44c9-be5f-aa4d3a621d11","assignment":"93cc45b3-d8ac-47e1-9141-70ff850df750","stamp":"1798612700809348.2","hash":"a8fd633347cfaca26de5513a8c587bc2"}'
    creationTimestamp: "2026-12-30T06:38:34Z"
    generation: 1
    labels:
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/origin: {}
          f:labels:
            f:workload.kcp.io/owner: {}
        f:spec:
          f:progressDeadlineSeconds: {}
          f:replicas: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:strategy:
            f:rollingUpdate:
              f:maxSurge: {}
              f:maxUnavailable: {}
            f:type: {}
          f:template:
            f:metadata:
              f:annotations:
                f:workload.kcp.io/in-cluster: {}
              f:labels:
                f:app: {}
            f:spec:
              f:automountServiceAccountToken: {}
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:env:
                    k:{"name":"KUBERNETES_SERVICE_HOST"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                    k:{"name":"KUBERNETES_SERVICE_PORT"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                  f:envFrom: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    k:{"mountPath":"/files"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                    k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                      f:readOnly: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
              f:volumes:
                k:{"name":"files"}:
                  .: {}
                  f:name: {}
                  f:persistentVolumeClaim:
                    f:claimName: {}
                k:{"name":"holdfast-hub-access"}:
                  .: {}
                  f:name: {}
                  f:secret:
                    f:secretName: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:34Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:deployment.kubernetes.io/revision: {}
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
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:36Z"
    name: web
    namespace: shop
    uid: ff2b8e7c-131c-4dc6-a009-598d2bd6465f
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
        annotations:
          workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
        labels:
          app: web
      spec:
        automountServiceAccountToken: false
        containers:
        - env:
          - name: KUBERNETES_SERVICE_HOST
            value: hub.invalid
          - name: KUBERNETES_SERVICE_PORT
            value: "6443"
          envFrom:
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
          - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
            name: holdfast-hub-access
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: files
          persistentVolumeClaim:
            claimName: files
        - name: holdfast-hub-access
          secret:
            defaultMode: 420
            secretName: holdfast-token-default-4e421c1bf955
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
/registry/endpointslices/shop/web-sgvjl:
  addressType: IPv4
  apiVersion: discovery.k8s.io/v1
  endpoints:
  - addresses:
    - 10.244.0.5
    conditions:
      ready: true
      serving: true
      terminating: false
    nodeName: east-node-2
    targetRef:
      kind: Pod
      name: web-569cd5bc77-kn8rn
      namespace: shop
      uid: 5f251729-cb77-4bb4-9ac1-fd0e707f86fb
  kind: EndpointSlice
  metadata:
    annotations:
      endpoints.kubernetes.io/last-change-trigger-time: "2026-12-30T06:38:36Z"
    creationTimestamp: "2026-12-30T06:38:34Z"
    generateName: web-
    generation: 2
    labels:
      endpointslice.kubernetes.io/managed-by: endpointslice-controller.k8s.io
      kubernetes.io/service-name: web
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: discovery.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:addressType: {}
        f:endpoints: {}
        f:metadata:
          f:annotations:
            .: {}
            f:endpoints.kubernetes.io/last-change-trigger-time: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:endpointslice.kubernetes.io/managed-by: {}
            f:kubernetes.io/service-name: {}
            f:workload.kcp.io/owner: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"0adee8c8-56fa-40d4-b1f7-af8c8757763f"}: {}
        f:ports: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:36Z"
    name: web-sgvjl
    namespace: shop
    ownerReferences:
    - apiVersion: v1
      blockOwnerDeletion: true
      controller: true
      kind: Service
      name: web
      uid: 0adee8c8-56fa-40d4-b1f7-af8c8757763f
    uid: 43d8f950-bd68-436c-9643-1deaf67f9a8f
  ports:
  - name: ""
    port: 80
    protocol: TCP
/registry/ipaddresses/10.96.0.1:
  apiVersion: networking.k8s.io/v1
  kind: IPAddress
  metadata:
    creationTimestamp: "2026-12-30T06:38:16Z"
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
      time: "2026-12-30T06:38:16Z"
    name: 10.96.0.1
    uid: 3e56b119-5376-45ab-8e86-6c746c0595ac
  spec:
    parentRef:
      name: kubernetes
      namespace: default
      resource: services
/registry/ipaddresses/10.96.54.40:
  apiVersion: networking.k8s.io/v1
  kind: IPAddress
  metadata:
    creationTimestamp: "2026-12-30T06:38:32Z"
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
      time: "2026-12-30T06:38:32Z"
    name: 10.96.54.40
    uid: 4bd2c933-1a3a-4082-9936-2351465fa698
  spec:
    parentRef:
      name: web
      namespace: shop
      resource: services
/registry/jobs/shop/migrate:
  apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      workload.kcp.io/origin: '{"name":"migrate","uid":"065c2f6e-1858-4446-a90f-2e1eb5f5b957","assignment":"93cc45b3-d8ac-47e1-9141-70ff850df750","stamp":"1798612700809348.3","hash":"da323668615e9f8bc1d6eae22580e343"}'
    creationTimestamp: "2026-12-30T06:38:34Z"
    generation: 1
    labels:
      batch.kubernetes.io/job-name: migrate
      job-name: migrate
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: batch/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/origin: {}
          f:labels:
            f:batch.kubernetes.io/job-name: {}
            f:job-name: {}
            f:workload.kcp.io/owner: {}
        f:spec:
          f:backoffLimit: {}
          f:completionMode: {}
          f:completions: {}
          f:manualSelector: {}
          f:parallelism: {}
          f:podReplacementPolicy: {}
          f:suspend: {}
          f:template:
            f:metadata:
              f:annotations:
                f:workload.kcp.io/in-cluster: {}
              f:labels:
                f:batch.kubernetes.io/job-name: {}
                f:job-name: {}
            f:spec:
              f:automountServiceAccountToken: {}
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:env:
                    k:{"name":"KUBERNETES_SERVICE_HOST"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                    k:{"name":"KUBERNETES_SERVICE_PORT"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                      f:readOnly: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
              f:volumes:
                k:{"name":"holdfast-hub-access"}:
                  .: {}
                  f:name: {}
                  f:secret:
                    f:secretName: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:34Z"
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
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:36Z"
    name: migrate
    namespace: shop
    uid: 38b22d6b-1ab9-40c8-8ad4-e2b4b82db517
  spec:
    backoffLimit: 6
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: 38b22d6b-1ab9-40c8-8ad4-e2b4b82db517
    suspend: false
    template:
      metadata:
        annotations:
          workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
        labels:
          batch.kubernetes.io/controller-uid: 38b22d6b-1ab9-40c8-8ad4-e2b4b82db517
          batch.kubernetes.io/job-name: migrate
          controller-uid: 38b22d6b-1ab9-40c8-8ad4-e2b4b82db517
          job-name: migrate
      spec:
        automountServiceAccountToken: false
        containers:
        - env:
          - name: KUBERNETES_SERVICE_HOST
            value: hub.invalid
          - name: KUBERNETES_SERVICE_PORT
            value: "6443"
          image: example.com/migrate:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
            name: holdfast-hub-access
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: holdfast-hub-access
          secret:
            defaultMode: 420
            secretName: holdfast-token-default-4e421c1bf955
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
/registry/minions/east-node-1:
  apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
    creationTimestamp: "2026-12-30T06:38:16Z"
    labels:
      kubernetes.io/hostname: east-node-1
      kubernetes.io/os: linux
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/hostname: {}
            f:kubernetes.io/os: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:16Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastHeartbeatTime: {}
              f:lastTransitionTime: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:phase: {}
      manager: kwok
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:17Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:node.alpha.kubernetes.io/ttl: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:18Z"
    name: east-node-1
    uid: e7542999-ff0f-41e9-8966-46f318338856
  spec: {}
  status:
    allocatable:
      cpu: "32"
      memory: 128Gi
      pods: 2k
    capacity:
      cpu: "32"
      memory: 128Gi
      pods: 2k
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-12-30T06:38:17Z"
      reason: Simulated
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: simulated
      machineID: ""
      operatingSystem: linux
      osImage: ""
      systemUUID: ""
    phase: Running
/registry/minions/east-node-2:
  apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
    creationTimestamp: "2026-12-30T06:38:16Z"
    labels:
      kubernetes.io/hostname: east-node-2
      kubernetes.io/os: linux
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:kubernetes.io/hostname: {}
            f:kubernetes.io/os: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:16Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastHeartbeatTime: {}
              f:lastTransitionTime: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:phase: {}
      manager: kwok
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:17Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:node.alpha.kubernetes.io/ttl: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:18Z"
    name: east-node-2
    uid: f5270773-426b-4a2f-9798-c25fb4ccff13
  spec: {}
  status:
    allocatable:
      cpu: "32"
      memory: 128Gi
      pods: 2k
    capacity:
      cpu: "32"
      memory: 128Gi
      pods: 2k
    conditions:
    - lastHeartbeatTime: null
      lastTransitionTime: "2026-12-30T06:38:17Z"
      reason: Simulated
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 0
    nodeInfo:
      architecture: ""
      bootID: ""
      containerRuntimeVersion: ""
      kernelVersion: ""
      kubeProxyVersion: ""
      kubeletVersion: simulated
      machineID: ""
      operatingSystem: linux
      osImage: ""
      systemUUID: ""
    phase: Running
/registry/namespaces/default:
  apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T06:38:12Z"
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
      time: "2026-12-30T06:38:12Z"
    name: default
    uid: c7911186-94f1-4ccb-b870-abbad2053b90
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/namespaces/default-ba22351c:
  apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      workload.kcp.io/locator: '{"hub":"c9510447-9d66-43c9-be99-4d25330bc746","workspace":"root","target":"east","namespace":"default"}'
    creationTimestamp: "2026-12-30T06:38:32Z"
    labels:
      kubernetes.io/metadata.name: default-ba22351c
      pod-security.kubernetes.io/enforce: baseline
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/locator: {}
          f:labels:
            f:pod-security.kubernetes.io/enforce: {}
            f:workload.kcp.io/owner: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:32Z"
    name: default-ba22351c
    uid: 154a99a7-93e1-4b0f-856f-290370274e68
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/namespaces/holdfast-agent-edge-e36f1f89:
  apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T06:38:37Z"
    labels:
      app.kubernetes.io/instance: holdfast-agent-edge-e36f1f89
      app.kubernetes.io/name: holdfast-agent
      kubernetes.io/metadata.name: holdfast-agent-edge-e36f1f89
      pod-security.kubernetes.io/enforce: restricted
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
            f:pod-security.kubernetes.io/enforce: {}
        f:spec: {}
      manager: kubectl
      operation: Apply
      time: "2026-12-30T06:38:37Z"
    name: holdfast-agent-edge-e36f1f89
    uid: 3cf1f21b-338c-4fed-b7e1-021d02a415a1
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/namespaces/kiosk:
  apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      workload.kcp.io/locator: '{"hub":"c9510447-9d66-43c9-be99-4d25330bc746","workspace":"root:kiosk","target":"edge","namespace":"kiosk"}'
    creationTimestamp: "2026-12-30T06:38:44Z"
    labels:
      kubernetes.io/metadata.name: kiosk
      pod-security.kubernetes.io/enforce: baseline
      workload.kcp.io/owner: e36f1f89b84aaefcd6adc574b266bf3e
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/locator: {}
          f:labels:
            f:pod-security.kubernetes.io/enforce: {}
            f:workload.kcp.io/owner: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:44Z"
    name: kiosk
    uid: 532dc423-1879-4af1-a341-66b6dc12d582
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/namespaces/kube-node-lease:
  apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T06:38:12Z"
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
      time: "2026-12-30T06:38:12Z"
    name: kube-node-lease
    uid: 7f7c87a8-af2a-451b-a410-213363ee4e9b
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/namespaces/kube-public:
  apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T06:38:12Z"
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
      time: "2026-12-30T06:38:12Z"
    name: kube-public
    uid: a0fed359-d618-4039-bcdd-96256d43a4fe
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/namespaces/kube-system:
  apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-12-30T06:38:12Z"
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
      time: "2026-12-30T06:38:12Z"
    name: kube-system
    uid: b421525b-2aa6-4361-8b4c-ad1ddcb94a83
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
      workload.kcp.io/locator: '{"hub":"c9510447-9d66-43c9-be99-4d25330bc746","workspace":"root","target":"east","namespace":"shop"}'
    creationTimestamp: "2026-12-30T06:38:32Z"
    labels:
      kubernetes.io/metadata.name: shop
      pod-security.kubernetes.io/enforce: baseline
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/locator: {}
          f:labels:
            f:pod-security.kubernetes.io/enforce: {}
            f:workload.kcp.io/owner: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:32Z"
    name: shop
    uid: cf980dec-4aaf-4034-9c30-cb33cd7ffed0
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
/registry/persistentvolumeclaims/shop/data-db-0:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: holdfast.dev/simulated
      volume.kubernetes.io/storage-provisioner: holdfast.dev/simulated
    creationTimestamp: "2026-12-30T06:38:35Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      app: db
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:pv.kubernetes.io/bind-completed: {}
            f:pv.kubernetes.io/bound-by-controller: {}
            f:volume.beta.kubernetes.io/storage-provisioner: {}
            f:volume.kubernetes.io/storage-provisioner: {}
          f:labels:
            .: {}
            f:app: {}
        f:spec:
          f:accessModes: {}
          f:resources:
            f:requests:
              .: {}
              f:storage: {}
          f:volumeMode: {}
          f:volumeName: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:36Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:accessModes: {}
          f:capacity:
            .: {}
            f:storage: {}
          f:phase: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:36Z"
    name: data-db-0
    namespace: shop
    uid: e3a57b67-165b-4ec3-99ef-403b8e9af6bd
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: standard
    volumeMode: Filesystem
    volumeName: pvc-e3a57b67-165b-4ec3-99ef-403b8e9af6bd
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    phase: Bound
/registry/persistentvolumeclaims/shop/files:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: holdfast.dev/simulated
      volume.kubernetes.io/storage-provisioner: holdfast.dev/simulated
      workload.kcp.io/origin: '{"name":"files","uid":"13ba969e-47d6-4353-aba0-d26915a88c6d","assignment":"93cc45b3-d8ac-47e1-9141-70ff850df750","stamp":"1798612700809348.2","hash":"95e84358d446c71f34320bd4f9315710","stateful":true}'
    creationTimestamp: "2026-12-30T06:38:33Z"
    finalizers:
    - kubernetes.io/pvc-protection
    labels:
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/origin: {}
          f:labels:
            f:workload.kcp.io/owner: {}
        f:spec:
          f:accessModes: {}
          f:resources:
            f:requests:
              f:storage: {}
          f:volumeMode: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:32Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:pv.kubernetes.io/bind-completed: {}
            f:pv.kubernetes.io/bound-by-controller: {}
            f:volume.beta.kubernetes.io/storage-provisioner: {}
            f:volume.kubernetes.io/storage-provisioner: {}
        f:spec:
          f:volumeName: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:34Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:accessModes: {}
          f:capacity:
            .: {}
            f:storage: {}
          f:phase: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:34Z"
    name: files
    namespace: shop
    uid: ca359171-4ca5-40a3-b503-46bf0774b04d
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
    storageClassName: standard
    volumeMode: Filesystem
    volumeName: pvc-ca359171-4ca5-40a3-b503-46bf0774b04d
  status:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    phase: Bound
/registry/persistentvolumes/pvc-ca359171-4ca5-40a3-b503-46bf0774b04d:
  apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: holdfast.dev/simulated
    creationTimestamp: "2026-12-30T06:38:34Z"
    finalizers:
    - kubernetes.io/pv-protection
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:phase: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:34Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:pv.kubernetes.io/provisioned-by: {}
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
      manager: kwok
      operation: Update
      time: "2026-12-30T06:38:34Z"
    name: pvc-ca359171-4ca5-40a3-b503-46bf0774b04d
    uid: 905df068-5c16-499a-b564-49e69c2c46bb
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
      uid: ca359171-4ca5-40a3-b503-46bf0774b04d
    csi:
      driver: simulated.holdfast.dev
      volumeHandle: ca359171-4ca5-40a3-b503-46bf0774b04d
    persistentVolumeReclaimPolicy: Delete
    storageClassName: standard
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2026-12-30T06:38:34Z"
    phase: Bound
/registry/persistentvolumes/pvc-e3a57b67-165b-4ec3-99ef-403b8e9af6bd:
  apiVersion: v1
  kind: PersistentVolume
  metadata:
    annotations:
      pv.kubernetes.io/provisioned-by: holdfast.dev/simulated
    creationTimestamp: "2026-12-30T06:38:36Z"
    finalizers:
    - kubernetes.io/pv-protection
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:phase: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:36Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:pv.kubernetes.io/provisioned-by: {}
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
      manager: kwok
      operation: Update
      time: "2026-12-30T06:38:36Z"
    name: pvc-e3a57b67-165b-4ec3-99ef-403b8e9af6bd
    uid: 8c5122d6-22da-4ebf-907a-d804f9d52662
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 1Gi
    claimRef:
      apiVersion: v1
      kind: PersistentVolumeClaim
      name: data-db-0
      namespace: shop
      uid: e3a57b67-165b-4ec3-99ef-403b8e9af6bd
    csi:
      driver: simulated.holdfast.dev
      volumeHandle: e3a57b67-165b-4ec3-99ef-403b8e9af6bd
    persistentVolumeReclaimPolicy: Delete
    storageClassName: standard
    volumeMode: Filesystem
  status:
    lastPhaseTransitionTime: "2026-12-30T06:38:36Z"
    phase: Bound
/registry/pods/holdfast-agent-edge-e36f1f89/holdfast-agent-edge-e36f1f89-79cc6978dc-ph9cq:
  apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      workload.kcp.io/secret-digest: 35666dc9cb01e7bc
    creationTimestamp: "2026-12-30T06:38:37Z"
    generateName: holdfast-agent-edge-e36f1f89-79cc6978dc-
    generation: 1
    labels:
      app.kubernetes.io/instance: holdfast-agent-edge-e36f1f89
      app.kubernetes.io/name: holdfast-agent
      pod-template-hash: 79cc6978dc
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/secret-digest: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"29c8382c-2416-4e75-8e65-56aee2a8fce7"}: {}
        f:spec:
          f:containers:
            k:{"name":"agent"}:
              .: {}
              f:args: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:livenessProbe:
                .: {}
                f:failureThreshold: {}
                f:httpGet:
                  .: {}
                  f:path: {}
                  f:port: {}
                  f:scheme: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:timeoutSeconds: {}
              f:name: {}
              f:ports:
                .: {}
                k:{"containerPort":8081,"protocol":"TCP"}:
                  .: {}
                  f:containerPort: {}
                  f:name: {}
                  f:protocol: {}
              f:readinessProbe:
                .: {}
                f:failureThreshold: {}
                f:httpGet:
                  .: {}
                  f:path: {}
                  f:port: {}
                  f:scheme: {}
                f:periodSeconds: {}
                f:successThreshold: {}
                f:timeoutSeconds: {}
              f:resources:
                .: {}
                f:limits:
                  .: {}
                  f:memory: {}
                f:requests:
                  .: {}
                  f:cpu: {}
                  f:memory: {}
              f:securityContext:
                .: {}
                f:allowPrivilegeEscalation: {}
                f:capabilities:
                  .: {}
                  f:drop: {}
                f:readOnlyRootFilesystem: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/etc/holdfast/agent"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                  f:readOnly: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:nodeSelector: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext:
            .: {}
            f:runAsGroup: {}
            f:runAsNonRoot: {}
            f:runAsUser: {}
            f:seccompProfile:
              .: {}
              f:type: {}
          f:serviceAccount: {}
          f:serviceAccountName: {}
          f:terminationGracePeriodSeconds: {}
          f:volumes:
            .: {}
            k:{"name":"hub"}:
              .: {}
              f:name: {}
              f:secret:
                .: {}
                f:defaultMode: {}
                f:secretName: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:37Z"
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
            k:{"ip":"10.244.0.7"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kwok
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:37Z"
    name: holdfast-agent-edge-e36f1f89-79cc6978dc-ph9cq
    namespace: holdfast-agent-edge-e36f1f89
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: holdfast-agent-edge-e36f1f89-79cc6978dc
      uid: 29c8382c-2416-4e75-8e65-56aee2a8fce7
    uid: 16daa834-fde8-437e-b62d-e9f0bba0f25d
  spec:
    containers:
    - args:
      - agent
      - --health-probe-bind-address=:8081
      image: example.com/holdfast:release
      imagePullPolicy: IfNotPresent
      livenessProbe:
        failureThreshold: 3
        httpGet:
          path: /healthz
          port: health
          scheme: HTTP
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 5
      name: agent
      ports:
      - containerPort: 8081
        name: health
        protocol: TCP
      readinessProbe:
        failureThreshold: 3
        httpGet:
          path: /readyz
          port: health
          scheme: HTTP
        periodSeconds: 10
        successThreshold: 1
        timeoutSeconds: 5
      resources:
        limits:
          memory: 512Mi
        requests:
          cpu: 10m
          memory: 64Mi
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
      - mountPath: /etc/holdfast/agent
        name: hub
        readOnly: true
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-kxtpm
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: east-node-2
    nodeSelector:
      kubernetes.io/os: linux
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext:
      runAsGroup: 65532
      runAsNonRoot: true
      runAsUser: 65532
      seccompProfile:
        type: RuntimeDefault
    serviceAccount: holdfast-agent-edge-e36f1f89
    serviceAccountName: holdfast-agent-edge-e36f1f89
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: hub
      secret:
        defaultMode: 420
        secretName: holdfast-agent-edge-e36f1f89
    - name: kube-api-access-kxtpm
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:37Z"
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:37Z"
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:37Z"
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-30T06:38:37Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: example.com/holdfast:release
      imageID: ""
      lastState: {}
      name: agent
      ready: true
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2026-12-30T06:38:37Z"
    phase: Running
    podIP: 10.244.0.7
    podIPs:
    - ip: 10.244.0.7
    qosClass: Burstable
    startTime: "2026-12-30T06:38:37Z"
/registry/pods/kiosk/web-76f49565dd-j574x:
  apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
    creationTimestamp: "2026-12-30T06:38:45Z"
    generateName: web-76f49565dd-
    generation: 1
    labels:
      app: web
      pod-template-hash: 76f49565dd
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/in-cluster: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"5e1827ce-e47a-410c-81db-9a7bc922026f"}: {}
        f:spec:
          f:automountServiceAccountToken: {}
          f:containers:
            k:{"name":"main"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"KUBERNETES_SERVICE_HOST"}:
                  .: {}
                  f:name: {}
                  f:value: {}
                k:{"name":"KUBERNETES_SERVICE_PORT"}:
                  .: {}
                  f:name: {}
                  f:value: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                  f:readOnly: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
          f:volumes:
            .: {}
            k:{"name":"holdfast-hub-access"}:
              .: {}
              f:name: {}
              f:secret:
                .: {}
                f:defaultMode: {}
                f:secretName: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:45Z"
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
      manager: kwok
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
      uid: 5e1827ce-e47a-410c-81db-9a7bc922026f
    uid: 8ccc1384-19fb-4ead-88b1-8dc2fd7b5ec3
  spec:
    automountServiceAccountToken: false
    containers:
    - env:
      - name: KUBERNETES_SERVICE_HOST
        value: hub.invalid
      - name: KUBERNETES_SERVICE_PORT
        value: "6443"
      image: example.com/web:1
      imagePullPolicy: IfNotPresent
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: holdfast-hub-access
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: east-node-2
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: holdfast-hub-access
      secret:
        defaultMode: 420
        secretName: holdfast-token-default-4e421c1bf955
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
      workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
    creationTimestamp: "2026-12-30T06:38:36Z"
    generateName: db-
    generation: 1
    labels:
      app: db
      apps.kubernetes.io/pod-index: "0"
      controller-revision-hash: db-58786ff767
      statefulset.kubernetes.io/pod-name: db-0
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/in-cluster: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:apps.kubernetes.io/pod-index: {}
            f:controller-revision-hash: {}
            f:statefulset.kubernetes.io/pod-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"1207aad0-92b1-41e3-a6d4-8682c7539990"}: {}
        f:spec:
          f:automountServiceAccountToken: {}
          f:containers:
            k:{"name":"main"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"KUBERNETES_SERVICE_HOST"}:
                  .: {}
                  f:name: {}
                  f:value: {}
                k:{"name":"KUBERNETES_SERVICE_PORT"}:
                  .: {}
                  f:name: {}
                  f:value: {}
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
                k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                  f:readOnly: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:hostname: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
          f:volumes:
            .: {}
            k:{"name":"data"}:
              .: {}
              f:name: {}
              f:persistentVolumeClaim:
                .: {}
                f:claimName: {}
            k:{"name":"holdfast-hub-access"}:
              .: {}
              f:name: {}
              f:secret:
                .: {}
                f:defaultMode: {}
                f:secretName: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:36Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            .: {}
            k:{"type":"PodScheduled"}:
              .: {}
              f:lastProbeTime: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kube-scheduler
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:36Z"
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
      manager: kwok
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:36Z"
    name: db-0
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: StatefulSet
      name: db
      uid: 1207aad0-92b1-41e3-a6d4-8682c7539990
    uid: b90eba06-39e9-47a1-b968-f849c0b61fd9
  spec:
    automountServiceAccountToken: false
    containers:
    - env:
      - name: KUBERNETES_SERVICE_HOST
        value: hub.invalid
      - name: KUBERNETES_SERVICE_PORT
        value: "6443"
      image: example.com/db:1
      imagePullPolicy: IfNotPresent
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /data
        name: data
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: holdfast-hub-access
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    hostname: db-0
    nodeName: east-node-2
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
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
    - name: holdfast-hub-access
      secret:
        defaultMode: 420
        secretName: holdfast-token-default-4e421c1bf955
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
/registry/pods/shop/legacy-dcc68c898-zdnbk:
  apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
    creationTimestamp: "2026-12-30T06:38:35Z"
    generateName: legacy-dcc68c898-
    generation: 1
    labels:
      app: legacy
      pod-template-hash: dcc68c898
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/in-cluster: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"732fffec-9b08-47a8-8454-dd8bf984d900"}: {}
        f:spec:
          f:automountServiceAccountToken: {}
          f:containers:
            k:{"name":"main"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"KUBERNETES_SERVICE_HOST"}:
                  .: {}
                  f:name: {}
                  f:value: {}
                k:{"name":"KUBERNETES_SERVICE_PORT"}:
                  .: {}
                  f:name: {}
                  f:value: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                  f:readOnly: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
          f:volumes:
            .: {}
            k:{"name":"holdfast-hub-access"}:
              .: {}
              f:name: {}
              f:secret:
                .: {}
                f:defaultMode: {}
                f:secretName: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:35Z"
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
            k:{"ip":"10.244.0.4"}:
              .: {}
              f:ip: {}
          f:startTime: {}
      manager: kwok
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:36Z"
    name: legacy-dcc68c898-zdnbk
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: legacy-dcc68c898
      uid: 732fffec-9b08-47a8-8454-dd8bf984d900
    uid: 52bb712f-5ad0-4172-85ad-bdb80f2080f9
  spec:
    automountServiceAccountToken: false
    containers:
    - env:
      - name: KUBERNETES_SERVICE_HOST
        value: hub.invalid
      - name: KUBERNETES_SERVICE_PORT
        value: "6443"
      image: example.com/legacy:1
      imagePullPolicy: IfNotPresent
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: holdfast-hub-access
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: east-node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: holdfast-hub-access
      secret:
        defaultMode: 420
        secretName: holdfast-token-default-4e421c1bf955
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
      lastTransitionTime: "2026-12-30T06:38:35Z"
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: example.com/legacy:1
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
    podIP: 10.244.0.4
    podIPs:
    - ip: 10.244.0.4
    qosClass: BestEffort
    startTime: "2026-12-30T06:38:36Z"
/registry/pods/shop/migrate-k8ql2:
  apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
    creationTimestamp: "2026-12-30T06:38:34Z"
    generateName: migrate-
    generation: 1
    labels:
      batch.kubernetes.io/controller-uid: 38b22d6b-1ab9-40c8-8ad4-e2b4b82db517
      batch.kubernetes.io/job-name: migrate
      controller-uid: 38b22d6b-1ab9-40c8-8ad4-e2b4b82db517
      job-name: migrate
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/in-cluster: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:batch.kubernetes.io/controller-uid: {}
            f:batch.kubernetes.io/job-name: {}
            f:controller-uid: {}
            f:job-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"38b22d6b-1ab9-40c8-8ad4-e2b4b82db517"}: {}
        f:spec:
          f:automountServiceAccountToken: {}
          f:containers:
            k:{"name":"main"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"KUBERNETES_SERVICE_HOST"}:
                  .: {}
                  f:name: {}
                  f:value: {}
                k:{"name":"KUBERNETES_SERVICE_PORT"}:
                  .: {}
                  f:name: {}
                  f:value: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                  f:readOnly: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
          f:volumes:
            .: {}
            k:{"name":"holdfast-hub-access"}:
              .: {}
              f:name: {}
              f:secret:
                .: {}
                f:defaultMode: {}
                f:secretName: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:34Z"
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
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
      manager: kwok
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:35Z"
    name: migrate-k8ql2
    namespace: shop
    ownerReferences:
    - apiVersion: batch/v1
      blockOwnerDeletion: true
      controller: true
      kind: Job
      name: migrate
      uid: 38b22d6b-1ab9-40c8-8ad4-e2b4b82db517
    uid: 7e8a1455-14bc-4cd1-9f25-bbf86ddffba4
  spec:
    automountServiceAccountToken: false
    containers:
    - env:
      - name: KUBERNETES_SERVICE_HOST
        value: hub.invalid
      - name: KUBERNETES_SERVICE_PORT
        value: "6443"
      image: example.com/migrate:1
      imagePullPolicy: IfNotPresent
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: holdfast-hub-access
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: east-node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: holdfast-hub-access
      secret:
        defaultMode: 420
        secretName: holdfast-token-default-4e421c1bf955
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
      workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
      workload.kcp.io/origin: '{"name":"shell","uid":"2fe4b3a9-884a-4c44-a82c-ed7980b34a5f","assignment":"93cc45b3-d8ac-47e1-9141-70ff850df750","stamp":"1798612700809348.2","hash":"bf7f694fe4ead3b8482d833728b0ca88","images":"2695d5700246","resources":"34e28a941301"}'
    creationTimestamp: "2026-12-30T06:38:33Z"
    generation: 1
    labels:
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/in-cluster: {}
            f:workload.kcp.io/origin: {}
          f:labels:
            .: {}
            f:workload.kcp.io/owner: {}
        f:spec:
          f:automountServiceAccountToken: {}
          f:containers:
            k:{"name":"main"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"KUBERNETES_SERVICE_HOST"}:
                  .: {}
                  f:name: {}
                  f:value: {}
                k:{"name":"KUBERNETES_SERVICE_PORT"}:
                  .: {}
                  f:name: {}
                  f:value: {}
              f:image: {}
              f:imagePullPolicy: {}
              f:name: {}
              f:resources: {}
              f:terminationMessagePath: {}
              f:terminationMessagePolicy: {}
              f:volumeMounts:
                .: {}
                k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                  f:readOnly: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
          f:restartPolicy: {}
          f:schedulerName: {}
          f:securityContext: {}
          f:terminationGracePeriodSeconds: {}
          f:volumes:
            .: {}
            k:{"name":"holdfast-hub-access"}:
              .: {}
              f:name: {}
              f:secret:
                .: {}
                f:defaultMode: {}
                f:secretName: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:33Z"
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
      manager: kwok
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:34Z"
    name: shell
    namespace: shop
    uid: 71a07c1d-0834-415f-9076-93100e901f00
  spec:
    automountServiceAccountToken: false
    containers:
    - env:
      - name: KUBERNETES_SERVICE_HOST
        value: hub.invalid
      - name: KUBERNETES_SERVICE_PORT
        value: "6443"
      image: example.com/shell:1
      imagePullPolicy: IfNotPresent
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: holdfast-hub-access
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: east-node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: holdfast-hub-access
      secret:
        defaultMode: 420
        secretName: holdfast-token-default-4e421c1bf955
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
      workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
    creationTimestamp: "2026-12-30T06:38:35Z"
    generateName: web-569cd5bc77-
    generation: 1
    labels:
      app: web
      pod-template-hash: 569cd5bc77
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:workload.kcp.io/in-cluster: {}
          f:generateName: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"ebc74c33-78fb-4940-a35d-c6874b0abc0b"}: {}
        f:spec:
          f:automountServiceAccountToken: {}
          f:containers:
            k:{"name":"main"}:
              .: {}
              f:env:
                .: {}
                k:{"name":"KUBERNETES_SERVICE_HOST"}:
                  .: {}
                  f:name: {}
                  f:value: {}
                k:{"name":"KUBERNETES_SERVICE_PORT"}:
                  .: {}
                  f:name: {}
                  f:value: {}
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
                k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                  .: {}
                  f:mountPath: {}
                  f:name: {}
                  f:readOnly: {}
          f:dnsPolicy: {}
          f:enableServiceLinks: {}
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
            k:{"name":"holdfast-hub-access"}:
              .: {}
              f:name: {}
              f:secret:
                .: {}
                f:defaultMode: {}
                f:secretName: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:35Z"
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
      manager: kwok
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:36Z"
    name: web-569cd5bc77-kn8rn
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: web-569cd5bc77
      uid: ebc74c33-78fb-4940-a35d-c6874b0abc0b
    uid: 5f251729-cb77-4bb4-9ac1-fd0e707f86fb
  spec:
    automountServiceAccountToken: false
    containers:
    - env:
      - name: KUBERNETES_SERVICE_HOST
        value: hub.invalid
      - name: KUBERNETES_SERVICE_PORT
        value: "6443"
      envFrom:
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
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: holdfast-hub-access
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: east-node-2
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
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
    - name: holdfast-hub-access
      secret:
        defaultMode: 420
        secretName: holdfast-token-default-4e421c1bf955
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
/registry/replicasets/holdfast-agent-edge-e36f1f89/holdfast-agent-edge-e36f1f89-79cc6978dc:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "1"
      deployment.kubernetes.io/max-replicas: "2"
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-30T06:38:37Z"
    generation: 1
    labels:
      app.kubernetes.io/instance: holdfast-agent-edge-e36f1f89
      app.kubernetes.io/name: holdfast-agent
      pod-template-hash: 79cc6978dc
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
          f:labels:
            .: {}
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"15c00d17-c4e4-42d4-af0a-de90b8223a3d"}: {}
        f:spec:
          f:replicas: {}
          f:selector: {}
          f:template:
            f:metadata:
              f:annotations:
                .: {}
                f:workload.kcp.io/secret-digest: {}
              f:labels:
                .: {}
                f:app.kubernetes.io/instance: {}
                f:app.kubernetes.io/name: {}
                f:pod-template-hash: {}
            f:spec:
              f:containers:
                k:{"name":"agent"}:
                  .: {}
                  f:args: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:livenessProbe:
                    .: {}
                    f:failureThreshold: {}
                    f:httpGet:
                      .: {}
                      f:path: {}
                      f:port: {}
                      f:scheme: {}
                    f:periodSeconds: {}
                    f:successThreshold: {}
                    f:timeoutSeconds: {}
                  f:name: {}
                  f:ports:
                    .: {}
                    k:{"containerPort":8081,"protocol":"TCP"}:
                      .: {}
                      f:containerPort: {}
                      f:name: {}
                      f:protocol: {}
                  f:readinessProbe:
                    .: {}
                    f:failureThreshold: {}
                    f:httpGet:
                      .: {}
                      f:path: {}
                      f:port: {}
                      f:scheme: {}
                    f:periodSeconds: {}
                    f:successThreshold: {}
                    f:timeoutSeconds: {}
                  f:resources:
                    .: {}
                    f:limits:
                      .: {}
                      f:memory: {}
                    f:requests:
                      .: {}
                      f:cpu: {}
                      f:memory: {}
                  f:securityContext:
                    .: {}
                    f:allowPrivilegeEscalation: {}
                    f:capabilities:
                      .: {}
                      f:drop: {}
                    f:readOnlyRootFilesystem: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    .: {}
                    k:{"mountPath":"/etc/holdfast/agent"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                      f:readOnly: {}
              f:dnsPolicy: {}
              f:nodeSelector: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext:
                .: {}
                f:runAsGroup: {}
                f:runAsNonRoot: {}
                f:runAsUser: {}
                f:seccompProfile:
                  .: {}
                  f:type: {}
              f:serviceAccount: {}
              f:serviceAccountName: {}
              f:terminationGracePeriodSeconds: {}
              f:volumes:
                .: {}
                k:{"name":"hub"}:
                  .: {}
                  f:name: {}
                  f:secret:
                    .: {}
                    f:defaultMode: {}
                    f:secretName: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:37Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:fullyLabeledReplicas: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:37Z"
    name: holdfast-agent-edge-e36f1f89-79cc6978dc
    namespace: holdfast-agent-edge-e36f1f89
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: holdfast-agent-edge-e36f1f89
      uid: 15c00d17-c4e4-42d4-af0a-de90b8223a3d
    uid: 29c8382c-2416-4e75-8e65-56aee2a8fce7
  spec:
    replicas: 1
    selector:
      matchLabels:
        app.kubernetes.io/instance: holdfast-agent-edge-e36f1f89
        app.kubernetes.io/name: holdfast-agent
        pod-template-hash: 79cc6978dc
    template:
      metadata:
        annotations:
          workload.kcp.io/secret-digest: 35666dc9cb01e7bc
        labels:
          app.kubernetes.io/instance: holdfast-agent-edge-e36f1f89
          app.kubernetes.io/name: holdfast-agent
          pod-template-hash: 79cc6978dc
      spec:
        containers:
        - args:
          - agent
          - --health-probe-bind-address=:8081
          image: example.com/holdfast:release
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 3
            httpGet:
              path: /healthz
              port: health
              scheme: HTTP
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 5
          name: agent
          ports:
          - containerPort: 8081
            name: health
            protocol: TCP
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /readyz
              port: health
              scheme: HTTP
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /etc/holdfast/agent
            name: hub
            readOnly: true
        dnsPolicy: ClusterFirst
        nodeSelector:
          kubernetes.io/os: linux
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext:
          runAsGroup: 65532
          runAsNonRoot: true
          runAsUser: 65532
          seccompProfile:
            type: RuntimeDefault
        serviceAccount: holdfast-agent-edge-e36f1f89
        serviceAccountName: holdfast-agent-edge-e36f1f89
        terminationGracePeriodSeconds: 30
        volumes:
        - name: hub
          secret:
            defaultMode: 420
            secretName: holdfast-agent-edge-e36f1f89
  status:
    availableReplicas: 1
    fullyLabeledReplicas: 1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
/registry/replicasets/kiosk/web-76f49565dd:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "1"
      deployment.kubernetes.io/max-replicas: "2"
      deployment.kubernetes.io/revision: "1"
      workload.kcp.io/origin: '{"name":"web","uid":"946bbd9c-7533-4c67-a719-ee47ba15b0b6","assignment":"2c930aae-3e7d-4251-9df0-8e471f7fd743","stamp":"1798612700809348.4","hash":"7e4575d6c9a20de7509e327b381d1718"}'
    creationTimestamp: "2026-12-30T06:38:45Z"
    generation: 1
    labels:
      app: web
      pod-template-hash: 76f49565dd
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
            f:workload.kcp.io/origin: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"ab56e2a8-7966-42b0-8ba5-fd5db1fe7df5"}: {}
        f:spec:
          f:replicas: {}
          f:selector: {}
          f:template:
            f:metadata:
              f:annotations:
                .: {}
                f:workload.kcp.io/in-cluster: {}
              f:labels:
                .: {}
                f:app: {}
                f:pod-template-hash: {}
            f:spec:
              f:automountServiceAccountToken: {}
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:env:
                    .: {}
                    k:{"name":"KUBERNETES_SERVICE_HOST"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                    k:{"name":"KUBERNETES_SERVICE_PORT"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    .: {}
                    k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                      f:readOnly: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
              f:volumes:
                .: {}
                k:{"name":"holdfast-hub-access"}:
                  .: {}
                  f:name: {}
                  f:secret:
                    .: {}
                    f:defaultMode: {}
                    f:secretName: {}
      manager: kube-controller-manager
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
      manager: kube-controller-manager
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
      uid: ab56e2a8-7966-42b0-8ba5-fd5db1fe7df5
    uid: 5e1827ce-e47a-410c-81db-9a7bc922026f
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 76f49565dd
    template:
      metadata:
        annotations:
          workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
        labels:
          app: web
          pod-template-hash: 76f49565dd
      spec:
        automountServiceAccountToken: false
        containers:
        - env:
          - name: KUBERNETES_SERVICE_HOST
            value: hub.invalid
          - name: KUBERNETES_SERVICE_PORT
            value: "6443"
          image: example.com/web:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
            name: holdfast-hub-access
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: holdfast-hub-access
          secret:
            defaultMode: 420
            secretName: holdfast-token-default-4e421c1bf955
  status:
    availableReplicas: 1
    fullyLabeledReplicas: 1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
/registry/replicasets/shop/legacy-dcc68c898:
  apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    annotations:
      deployment.kubernetes.io/desired-replicas: "1"
      deployment.kubernetes.io/max-replicas: "2"
      deployment.kubernetes.io/revision: "1"
      workload.kcp.io/origin: '{"name":"legacy","uid":"5c665564-e2fc-4aee-b8ca-7bf47ff44450","assignment":"93cc45b3-d8ac-47e1-9141-70ff850df750","stamp":"1798612700809348.2","hash":"c4f4d0ff1f535bc2d557f58b2e304e53"}'
      workload.kcp.io/orphan: Detached
    creationTimestamp: "2026-12-30T06:38:34Z"
    generation: 1
    labels:
      app: legacy
      pod-template-hash: dcc68c898
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:fullyLabeledReplicas: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:36Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:deployment.kubernetes.io/desired-replicas: {}
            f:deployment.kubernetes.io/max-replicas: {}
            f:deployment.kubernetes.io/revision: {}
            f:workload.kcp.io/origin: {}
            f:workload.kcp.io/orphan: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"0e30c8c6-77df-4fe8-a0ac-ebe114195a6b"}: {}
        f:spec:
          f:replicas: {}
          f:selector: {}
          f:template:
            f:metadata:
              f:annotations:
                .: {}
                f:workload.kcp.io/in-cluster: {}
              f:labels:
                .: {}
                f:app: {}
                f:pod-template-hash: {}
            f:spec:
              f:automountServiceAccountToken: {}
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:env:
                    .: {}
                    k:{"name":"KUBERNETES_SERVICE_HOST"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                    k:{"name":"KUBERNETES_SERVICE_PORT"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    .: {}
                    k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                      f:readOnly: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
              f:volumes:
                .: {}
                k:{"name":"holdfast-hub-access"}:
                  .: {}
                  f:name: {}
                  f:secret:
                    .: {}
                    f:defaultMode: {}
                    f:secretName: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:50Z"
    name: legacy-dcc68c898
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: legacy
      uid: 0e30c8c6-77df-4fe8-a0ac-ebe114195a6b
    uid: 732fffec-9b08-47a8-8454-dd8bf984d900
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: legacy
        pod-template-hash: dcc68c898
    template:
      metadata:
        annotations:
          workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
        labels:
          app: legacy
          pod-template-hash: dcc68c898
      spec:
        automountServiceAccountToken: false
        containers:
        - env:
          - name: KUBERNETES_SERVICE_HOST
            value: hub.invalid
          - name: KUBERNETES_SERVICE_PORT
            value: "6443"
          image: example.com/legacy:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
            name: holdfast-hub-access
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: holdfast-hub-access
          secret:
            defaultMode: 420
            secretName: holdfast-token-default-4e421c1bf955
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
      workload.kcp.io/origin: '{"name":"web","uid":"d4c6089a-250f-44c9-be5f-aa4d3a621d11","assignment":"93cc45b3-d8ac-47e1-9141-70ff850df750","stamp":"1798612700809348.2","hash":"a8fd633347cfaca26de5513a8c587bc2"}'
    creationTimestamp: "2026-12-30T06:38:34Z"
    generation: 1
    labels:
      app: web
      pod-template-hash: 569cd5bc77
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
            f:workload.kcp.io/origin: {}
          f:labels:
            .: {}
            f:app: {}
            f:pod-template-hash: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"ff2b8e7c-131c-4dc6-a009-598d2bd6465f"}: {}
        f:spec:
          f:replicas: {}
          f:selector: {}
          f:template:
            f:metadata:
              f:annotations:
                .: {}
                f:workload.kcp.io/in-cluster: {}
              f:labels:
                .: {}
                f:app: {}
                f:pod-template-hash: {}
            f:spec:
              f:automountServiceAccountToken: {}
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:env:
                    .: {}
                    k:{"name":"KUBERNETES_SERVICE_HOST"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                    k:{"name":"KUBERNETES_SERVICE_PORT"}:
                      .: {}
                      f:name: {}
                      f:value: {}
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
                    k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                      f:readOnly: {}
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
                k:{"name":"holdfast-hub-access"}:
                  .: {}
                  f:name: {}
                  f:secret:
                    .: {}
                    f:defaultMode: {}
                    f:secretName: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:34Z"
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:availableReplicas: {}
          f:fullyLabeledReplicas: {}
          f:observedGeneration: {}
          f:readyReplicas: {}
          f:replicas: {}
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:36Z"
    name: web-569cd5bc77
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: Deployment
      name: web
      uid: ff2b8e7c-131c-4dc6-a009-598d2bd6465f
    uid: ebc74c33-78fb-4940-a35d-c6874b0abc0b
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 569cd5bc77
    template:
      metadata:
        annotations:
          workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
        labels:
          app: web
          pod-template-hash: 569cd5bc77
      spec:
        automountServiceAccountToken: false
        containers:
        - env:
          - name: KUBERNETES_SERVICE_HOST
            value: hub.invalid
          - name: KUBERNETES_SERVICE_PORT
            value: "6443"
          envFrom:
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
          - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
            name: holdfast-hub-access
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: files
          persistentVolumeClaim:
            claimName: files
        - name: holdfast-hub-access
          secret:
            defaultMode: 420
            secretName: holdfast-token-default-4e421c1bf955
  status:
    availableReplicas: 1
    fullyLabeledReplicas: 1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
/registry/secrets/holdfast-agent-edge-e36f1f89/holdfast-agent-edge-e36f1f89:
  apiVersion: v1
  kind: Secret
  metadata:
    creationTimestamp: "2026-12-30T06:38:37Z"
    labels:
      app.kubernetes.io/instance: holdfast-agent-edge-e36f1f89
      app.kubernetes.io/name: holdfast-agent
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:ca.crt: {}
          f:server: {}
          f:token: {}
        f:metadata:
          f:labels:
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
      manager: kubectl
      operation: Apply
      time: "2026-12-30T06:38:37Z"
    name: holdfast-agent-edge-e36f1f89
    namespace: holdfast-agent-edge-e36f1f89
    uid: eb52dcd9-b79c-4fb3-95ac-b6b0bc0f9695
  stringData:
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
    token: kiosk:edge:0ef1b4576b907b3ca205cfb5e449f705d81d4d71461a70936e9cee86c5b82b27
  type: Opaque
/registry/secrets/kiosk/holdfast-token-default-4e421c1bf955:
  apiVersion: v1
  kind: Secret
  metadata:
    annotations:
      workload.kcp.io/token: '{"name":"holdfast-token-default-4e421c1bf955","basis":"527eb72fd7097eb1bd1991494a3daa50","issued":"2026-12-30T06:38:45.624881116Z","expires":"2026-12-31T06:38:45.624881116Z"}'
    creationTimestamp: "2026-12-30T06:38:45Z"
    labels:
      workload.kcp.io/owner: e36f1f89b84aaefcd6adc574b266bf3e
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:ca.crt: {}
          f:namespace: {}
          f:token: {}
        f:metadata:
          f:annotations:
            f:workload.kcp.io/token: {}
          f:labels:
            f:workload.kcp.io/owner: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:45Z"
    name: holdfast-token-default-4e421c1bf955
    namespace: kiosk
    uid: ba0aa57c-3677-4244-bb71-c33b2eed3a50
  stringData:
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
    namespace: kiosk
    token: eyJhbGciOiJFUzI1NiIsImtpZCI6Ijh1ZlhuN2k3V2QyVUoyWWc2ZEJOZV8wcFBkbVA4UUpVTFY5NHdralQ3MXcifQ.eyJhdWQiOlsiaHR0cHM6Ly9rdWJlcm5ldGVzLmRlZmF1bHQuc3ZjIl0sImV4cCI6MTc5ODY5OTEyNSwiaWF0IjoxNzk4NjEyNzI1LCJpc3MiOiJodHRwczovL2t1YmVybmV0ZXMuZGVmYXVsdC5zdmMiLCJqdGkiOiJiMjczYTBjOS05NGNmLTRmYWEtOWIyNi04NzVjMmRiZDM3ZWQiLCJrdWJlcm5ldGVzLmlvIjp7Im5hbWVzcGFjZSI6Imtpb3NrIiwic2VjcmV0Ijp7Im5hbWUiOiJob2xkZmFzdC1hbmNob3ItZGY3OTQ3YjMwMzk1Yjk0NCIsInVpZCI6IjEwYWJhODA1LTg2NjAtNGE1MC1iNWM1LWE1ZjZhNGFmNDJmZSJ9LCJzZXJ2aWNlYWNjb3VudCI6eyJuYW1lIjoiZGVmYXVsdCIsInVpZCI6Ijk4MTYwYzIyLWQ4MjktNGRhOC1hYTgzLTJlYzY1MjZkM2M4ZiJ9fSwibmJmIjoxNzk4NjEyNzI1LCJzdWIiOiJzeXN0ZW06c2VydmljZWFjY291bnQ6a2lvc2s6ZGVmYXVsdCJ9.aM1leKC_51BAii9OcjOf1C3mzZYNmrgeu88JCX3DC0ts7WuC-SJXjWcYOLaxzrtb2_KzgF4OP4-A4OV8Ij5rQQ
  type: Opaque
/registry/secrets/shop/holdfast-token-default-4e421c1bf955:
  apiVersion: v1
  kind: Secret
  metadata:
    annotations:
      workload.kcp.io/token: '{"name":"holdfast-token-default-4e421c1bf955","basis":"fba4a74007a32e29d3b113546197cf9b","issued":"2026-12-30T06:38:32.912672668Z","expires":"2026-12-31T06:38:32.912672668Z"}'
    creationTimestamp: "2026-12-30T06:38:33Z"
    labels:
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:ca.crt: {}
          f:namespace: {}
          f:token: {}
        f:metadata:
          f:annotations:
            f:workload.kcp.io/token: {}
          f:labels:
            f:workload.kcp.io/owner: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:33Z"
    name: holdfast-token-default-4e421c1bf955
    namespace: shop
    uid: 70ae07c6-666f-4693-8c26-1f9393c4afa0
  stringData:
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
    namespace: shop
    token: eyJhbGciOiJFUzI1NiIsImtpZCI6Ijh1ZlhuN2k3V2QyVUoyWWc2ZEJOZV8wcFBkbVA4UUpVTFY5NHdralQ3MXcifQ.eyJhdWQiOlsiaHR0cHM6Ly9rdWJlcm5ldGVzLmRlZmF1bHQuc3ZjIl0sImV4cCI6MTc5ODY5OTExMywiaWF0IjoxNzk4NjEyNzEzLCJpc3MiOiJodHRwczovL2t1YmVybmV0ZXMuZGVmYXVsdC5zdmMiLCJqdGkiOiJiY2ZiYTg3Mi0zMDFhLTQ1YzktODUzNy0zMmIxYjFjMzhmOTYiLCJrdWJlcm5ldGVzLmlvIjp7Im5hbWVzcGFjZSI6InNob3AiLCJzZWNyZXQiOnsibmFtZSI6ImhvbGRmYXN0LWFuY2hvci1mNjljNTA5Zjk3NDg4YzE1IiwidWlkIjoiNTIzZjE3MmMtYjU2ZC00NTkyLTliYjEtYTI3YThhN2UwYWJhIn0sInNlcnZpY2VhY2NvdW50Ijp7Im5hbWUiOiJkZWZhdWx0IiwidWlkIjoiM2FlNGZjYzYtZDA3YS00ZWJhLTkwOGMtZjI0N2JhNTA4Yjk1In19LCJuYmYiOjE3OTg2MTI3MTMsInN1YiI6InN5c3RlbTpzZXJ2aWNlYWNjb3VudDpzaG9wOmRlZmF1bHQifQ.omZOMI1DK87kk4gzgcG6PpfwzppgiJrCYRRhRprqDWaJI0xlWkmHJ-djPIzvrbrbpSrvr7QuBabm2Wd7W0XK2A
  type: Opaque
/registry/secrets/shop/password:
  apiVersion: v1
  kind: Secret
  metadata:
    annotations:
      workload.kcp.io/origin: '{"name":"password","uid":"65edd3a8-bac0-4b71-865f-0e5f58cc8202","assignment":"93cc45b3-d8ac-47e1-9141-70ff850df750","stamp":"1798612700809348.1","hash":"5702df10919cb57cfd8cea2afeabab1d"}'
    creationTimestamp: "2026-12-30T06:38:32Z"
    labels:
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:password: {}
        f:metadata:
          f:annotations:
            f:workload.kcp.io/origin: {}
          f:labels:
            f:workload.kcp.io/owner: {}
        f:type: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:32Z"
    name: password
    namespace: shop
    uid: 701d07ea-c6c1-4efb-b181-5b59983b32ad
  stringData:
    password: test-only
  type: Opaque
/registry/serviceaccounts/default-ba22351c/default:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2026-12-30T06:38:32Z"
    name: default
    namespace: default-ba22351c
    uid: 2b659f63-fd12-45c3-938d-908d6035b6e2
/registry/serviceaccounts/default/default:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2026-12-30T06:38:18Z"
    name: default
    namespace: default
    uid: 8522c0fc-2e21-4ded-934f-07d31e2928ea
/registry/serviceaccounts/holdfast-agent-edge-e36f1f89/default:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2026-12-30T06:38:37Z"
    name: default
    namespace: holdfast-agent-edge-e36f1f89
    uid: ee29e0ee-779c-4aed-86f4-194eb85ed3f4
/registry/serviceaccounts/holdfast-agent-edge-e36f1f89/holdfast-agent-edge-e36f1f89:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2026-12-30T06:38:37Z"
    labels:
      app.kubernetes.io/instance: holdfast-agent-edge-e36f1f89
      app.kubernetes.io/name: holdfast-agent
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
      manager: kubectl
      operation: Apply
      time: "2026-12-30T06:38:37Z"
    name: holdfast-agent-edge-e36f1f89
    namespace: holdfast-agent-edge-e36f1f89
    uid: 330f7480-7562-4047-bb0f-45c0341742d4
/registry/serviceaccounts/kiosk/default:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2026-12-30T06:38:45Z"
    name: default
    namespace: kiosk
    uid: e5dca71e-c8bb-402e-b8ba-d044c4b44d77
/registry/serviceaccounts/shop/default:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2026-12-30T06:38:32Z"
    name: default
    namespace: shop
    uid: 75f9ebad-824c-427d-a952-bf3f63c366ed
/registry/servicecidrs/kubernetes:
  apiVersion: networking.k8s.io/v1
  kind: ServiceCIDR
  metadata:
    creationTimestamp: "2026-12-30T06:38:12Z"
    finalizers:
    - networking.k8s.io/service-cidr-finalizer
    managedFields:
    - apiVersion: networking.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:status: {}
              f:type: {}
      manager: kubernetes-service-cidr-controller
      operation: Apply
      subresource: status
      time: "2026-12-30T06:38:12Z"
    - apiVersion: networking.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: service-cidr-controller
      operation: Apply
      subresource: status
      time: "2026-12-30T06:38:18Z"
    - apiVersion: networking.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:cidrs: {}
      manager: kube-apiserver
      operation: Update
      time: "2026-12-30T06:38:12Z"
    - apiVersion: networking.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"networking.k8s.io/service-cidr-finalizer": {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:18Z"
    name: kubernetes
    uid: 9b4d183c-5468-45d2-a158-47f585eeec30
  spec:
    cidrs:
    - 10.96.0.0/16
  status:
    conditions:
    - lastTransitionTime: "2026-12-30T06:38:18Z"
      message: Kubernetes Service CIDR is ready
      reason: ""
      status: "True"
      type: Ready
/registry/services/endpoints/shop/web:
  apiVersion: v1
  kind: Endpoints
  metadata:
    annotations:
      endpoints.kubernetes.io/last-change-trigger-time: "2026-12-30T06:38:36Z"
    creationTimestamp: "2026-12-30T06:38:34Z"
    labels:
      endpoints.kubernetes.io/managed-by: endpoint-controller
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:endpoints.kubernetes.io/last-change-trigger-time: {}
          f:labels:
            .: {}
            f:endpoints.kubernetes.io/managed-by: {}
            f:workload.kcp.io/owner: {}
        f:subsets: {}
      manager: kube-controller-manager
      operation: Update
      time: "2026-12-30T06:38:36Z"
    name: web
    namespace: shop
    uid: 024ad8cb-2064-4473-8baf-ae3cee29e7ad
  subsets:
  - addresses:
    - ip: 10.244.0.5
      nodeName: east-node-2
      targetRef:
        kind: Pod
        name: web-569cd5bc77-kn8rn
        namespace: shop
        uid: 5f251729-cb77-4bb4-9ac1-fd0e707f86fb
    ports:
    - port: 80
      protocol: TCP
/registry/services/specs/default/kubernetes:
  apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2026-12-30T06:38:16Z"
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
      time: "2026-12-30T06:38:16Z"
    name: kubernetes
    namespace: default
    uid: 55b8ebb9-6fc0-4699-a74c-32837dc687ea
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
      targetPort: 22824
    sessionAffinity: None
    type: ClusterIP
  status:
    loadBalancer: {}
/registry/services/specs/shop/web:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      workload.kcp.io/origin: '{"name":"web","uid":"18b7fe1f-a76c-4a89-bdd2-947c6a4bea0c","assignment":"93cc45b3-d8ac-47e1-9141-70ff850df750","stamp":"1798612700809348.1","hash":"c0d5415adff487d1617a6b88af6f33e7"}'
    creationTimestamp: "2026-12-30T06:38:32Z"
    labels:
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/origin: {}
          f:labels:
            f:workload.kcp.io/owner: {}
        f:spec:
          f:internalTrafficPolicy: {}
          f:ipFamilyPolicy: {}
          f:ports:
            k:{"port":80,"protocol":"TCP"}:
              .: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
          f:selector: {}
          f:sessionAffinity: {}
          f:type: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:32Z"
    name: web
    namespace: shop
    uid: 0adee8c8-56fa-40d4-b1f7-af8c8757763f
  spec:
    clusterIP: 10.96.54.40
    clusterIPs:
    - 10.96.54.40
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
      workload.kcp.io/origin: '{"name":"db","uid":"a1baf0b4-4ffd-49e1-a040-9035885d2c19","assignment":"93cc45b3-d8ac-47e1-9141-70ff850df750","stamp":"1798612700809348.2","hash":"b477ee1f284884fa10b2c21a1bbfef8a","stateful":true}'
    creationTimestamp: "2026-12-30T06:38:34Z"
    generation: 1
    labels:
      workload.kcp.io/owner: cba0c805f9ff17b44449643a9b172910
    managedFields:
    - apiVersion: apps/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:workload.kcp.io/origin: {}
          f:labels:
            f:workload.kcp.io/owner: {}
        f:spec:
          f:persistentVolumeClaimRetentionPolicy:
            f:whenDeleted: {}
            f:whenScaled: {}
          f:podManagementPolicy: {}
          f:replicas: {}
          f:revisionHistoryLimit: {}
          f:selector: {}
          f:serviceName: {}
          f:template:
            f:metadata:
              f:annotations:
                f:workload.kcp.io/in-cluster: {}
              f:labels:
                f:app: {}
            f:spec:
              f:automountServiceAccountToken: {}
              f:containers:
                k:{"name":"main"}:
                  .: {}
                  f:env:
                    k:{"name":"KUBERNETES_SERVICE_HOST"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                    k:{"name":"KUBERNETES_SERVICE_PORT"}:
                      .: {}
                      f:name: {}
                      f:value: {}
                  f:image: {}
                  f:imagePullPolicy: {}
                  f:name: {}
                  f:resources: {}
                  f:terminationMessagePath: {}
                  f:terminationMessagePolicy: {}
                  f:volumeMounts:
                    k:{"mountPath":"/data"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                    k:{"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}:
                      .: {}
                      f:mountPath: {}
                      f:name: {}
                      f:readOnly: {}
              f:dnsPolicy: {}
              f:restartPolicy: {}
              f:schedulerName: {}
              f:securityContext: {}
              f:terminationGracePeriodSeconds: {}
              f:volumes:
                k:{"name":"holdfast-hub-access"}:
                  .: {}
                  f:name: {}
                  f:secret:
                    f:secretName: {}
          f:updateStrategy:
            f:rollingUpdate:
              f:partition: {}
            f:type: {}
          f:volumeClaimTemplates: {}
      manager: holdfast
      operation: Apply
      time: "2026-12-30T06:38:34Z"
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
      manager: kube-controller-manager
      operation: Update
      subresource: status
      time: "2026-12-30T06:38:37Z"
    name: db
    namespace: shop
    uid: 1207aad0-92b1-41e3-a6d4-8682c7539990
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
        annotations:
          workload.kcp.io/in-cluster: '{"apiServer":"Hub","host":"hub.invalid","port":"6443","mounted":true}'
        labels:
          app: db
      spec:
        automountServiceAccountToken: false
        containers:
        - env:
          - name: KUBERNETES_SERVICE_HOST
            value: hub.invalid
          - name: KUBERNETES_SERVICE_PORT
            value: "6443"
          image: example.com/db:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /data
            name: data
          - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
            name: holdfast-hub-access
            readOnly: true
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: holdfast-hub-access
          secret:
            defaultMode: 420
            secretName: holdfast-token-default-4e421c1bf955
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
/registry/storageclasses/standard:
  allowVolumeExpansion: true
  apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata:
    annotations:
      storageclass.kubernetes.io/is-default-class: "true"
    creationTimestamp: "2026-12-30T06:38:16Z"
    managedFields:
    - apiVersion: storage.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:allowVolumeExpansion: {}
        f:metadata:
          f:annotations:
            .: {}
            f:storageclass.kubernetes.io/is-default-class: {}
        f:provisioner: {}
        f:reclaimPolicy: {}
        f:volumeBindingMode: {}
      manager: holdfast
      operation: Update
      time: "2026-12-30T06:38:16Z"
    name: standard
    uid: a63b319a-bd8c-4485-86ad-f566fa3551f6
  provisioner: holdfast.dev/simulated
  reclaimPolicy: Delete
  volumeBindingMode: Immediate
