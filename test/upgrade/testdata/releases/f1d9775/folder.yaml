# Written by TestRecord. Do not edit.
# TEST ONLY: every key and token here was made for this test, is public, and guards nothing.
admin.kubeconfig: |
  apiVersion: v1
  clusters:
  - cluster:
      certificate-authority-data: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJkVENDQVJxZ0F3SUJBZ0lVSFMwUVdkclNVRWNNd2l1RlNsdDNtUFREZXFnd0NnWUlLb1pJemowRUF3SXcKRnpFVk1CTUdBMVVFQXhNTWFHOXNaR1poYzNRdGFIVmlNQ0FYRFRjd01ERXdNVEF3TURBd01Gb1lEems1T1RreApNak14TWpNMU9UVTVXakFYTVJVd0V3WURWUVFERXd4b2IyeGtabUZ6ZEMxb2RXSXdXVEFUQmdjcWhrak9QUUlCCkJnZ3Foa2pPUFFNQkJ3TkNBQVIvR1REaklONXcrTmQvbWRVRkphZlNPekxTL2JabzV5djV6UDZQNjNFYVQyd3YKNkhURkZWRTRPMEJHY1ltRXB1RDh5clpOVjZiVTZqbmRtSGpINFppNm8wSXdRREFPQmdOVkhROEJBZjhFQkFNQwpBZ1F3RHdZRFZSMFRBUUgvQkFVd0F3RUIvekFkQmdOVkhRNEVGZ1FVSmhqV0tsUFVoYW4xV1hLNWovc1RNSGJBCjRIOHdDZ1lJS29aSXpqMEVBd0lEU1FBd1JnSWhBTU02TGxSQ2xONnlmVnQ0eGhGcmVhcVZzVklpeHB3bUJoUWMKNUlLWVhlRHpBaUVBc29wamg3NmdNcnR2YUt6WWFuQWErNjVFalJwWENRZ0QwTkQ4MlVIeGpPRT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
      server: https://127.0.0.1:17807
    name: hub
  contexts:
  - context:
      cluster: hub
      user: hub
    name: hub
  current-context: hub
  kind: Config
  users:
  - name: hub
    user:
      token: SF6QBUM6UC65R3HUHOGCCDXYYT
east.kubeconfig: |
  apiVersion: v1
  clusters:
  - cluster:
      certificate-authority-data: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJkakNDQVJ5Z0F3SUJBZ0lVRUczU2VpS2I0NW51b1VkYllkVStLTjh5QVZNd0NnWUlLb1pJemowRUF3SXcKR0RFV01CUUdBMVVFQXhNTmFHOXNaR1poYzNRdFpXRnpkREFnRncwM01EQXhNREV3TURBd01EQmFHQTg1T1RrNQpNVEl6TVRJek5UazFPVm93R0RFV01CUUdBMVVFQXhNTmFHOXNaR1poYzNRdFpXRnpkREJaTUJNR0J5cUdTTTQ5CkFnRUdDQ3FHU000OUF3RUhBMElBQkI0ZUhtMGxTaDhqWGM1ZURnY3NWc0NVZW95aWtKK3hKY0JOcmVVS0xVSHAKbTFTeUF6T0luYWQ0OTNySkxhajIyQkdjd2pDMG1KT1hMdmtWTEdmS3BjMmpRakJBTUE0R0ExVWREd0VCL3dRRQpBd0lDQkRBUEJnTlZIUk1CQWY4RUJUQURBUUgvTUIwR0ExVWREZ1FXQkJSWjF0Zmg1WWdSakJZZWJ0N1V3M3c1CjNJMzI5VEFLQmdncWhrak9QUVFEQWdOSUFEQkZBaUJzM2tmYVp0MzRXZytVMkJmKzRDcmlmMWY4MXJxbEVUTnUKZzZ5KzBza1Q4Z0loQUxraHdJVEtsTUVISUw5SDNwTmVlV3ZodEVUV1lyang3aGh6aHJLRkwvNHkKLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
      server: https://127.0.0.1:22824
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
format.json: |
  {"version":1,"etcd":"own"}
hub/pki/apiserver.pem: |
  -----BEGIN CERTIFICATE-----
  MIIBqjCCAVCgAwIBAgIUFj26zMfXfSeW2C67iRF5lVCwUMgwCgYIKoZIzj0EAwIw
  FzEVMBMGA1UEAxMMaG9sZGZhc3QtaHViMCAXDTcwMDEwMTAwMDAwMFoYDzk5OTkx
  MjMxMjM1OTU5WjAUMRIwEAYDVQQDEwlsb2NhbGhvc3QwWTATBgcqhkjOPQIBBggq
  hkjOPQMBBwNCAARyVGrH7CRY8In98hDD87BSdNBIuirfv23k0FzmqJZFY/ZBnm/d
  0Uh+g6Ok27/pi4UKh3GVQstv6348TZY6LjwDo3sweTAOBgNVHQ8BAf8EBAMCB4Aw
  HQYDVR0lBBYwFAYIKwYBBQUHAwEGCCsGAQUFBwMCMB8GA1UdIwQYMBaAFCYY1ipT
  1IWp9VlyuY/7EzB2wOB/MCcGA1UdEQQgMB6CCWxvY2FsaG9zdIILaHViLmludmFs
  aWSHBH8AAAEwCgYIKoZIzj0EAwIDSAAwRQIgKUyyVMEbSuoZECFUqjFHBHa5Ua0c
  7iDYiFtJdsiOW/sCIQDmP3JajUXBkhAVGuIKh7BEY5IqhM0Na7eLhb380jP6JA==
  -----END CERTIFICATE-----
  -----BEGIN EC PRIVATE KEY-----
  MHcCAQEEIKcbBOALXJbQDk6ZXmdNpBB9SPkqPNNh44Q0I8QqXC7GoAoGCCqGSM49
  AwEHoUQDQgAEclRqx+wkWPCJ/fIQw/OwUnTQSLoq379t5NBc5qiWRWP2QZ5v3dFI
  foOjpNu/6YuFCodxlULLb+t+PE2WOi48Aw==
  -----END EC PRIVATE KEY-----
hub/pki/ca.crt: |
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
hub/pki/ca.pem: |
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
  -----BEGIN EC PRIVATE KEY-----
  MHcCAQEEIAFuNouiuj3VK2Cl6J8kpq8friTxxwEnLvKHRyd+BzpBoAoGCCqGSM49
  AwEHoUQDQgAEfxkw4yDecPjXf5nVBSWn0jsy0v22aOcr+cz+j+txGk9sL+h0xRVR
  ODtARnGJhKbg/Mq2TVem1Oo53Zh4x+GYug==
  -----END EC PRIVATE KEY-----
hub/pki/controllers.kubeconfig: |
  apiVersion: v1
  clusters:
  - cluster:
      certificate-authority-data: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJkVENDQVJxZ0F3SUJBZ0lVSFMwUVdkclNVRWNNd2l1RlNsdDNtUFREZXFnd0NnWUlLb1pJemowRUF3SXcKRnpFVk1CTUdBMVVFQXhNTWFHOXNaR1poYzNRdGFIVmlNQ0FYRFRjd01ERXdNVEF3TURBd01Gb1lEems1T1RreApNak14TWpNMU9UVTVXakFYTVJVd0V3WURWUVFERXd4b2IyeGtabUZ6ZEMxb2RXSXdXVEFUQmdjcWhrak9QUUlCCkJnZ3Foa2pPUFFNQkJ3TkNBQVIvR1REaklONXcrTmQvbWRVRkphZlNPekxTL2JabzV5djV6UDZQNjNFYVQyd3YKNkhURkZWRTRPMEJHY1ltRXB1RDh5clpOVjZiVTZqbmRtSGpINFppNm8wSXdRREFPQmdOVkhROEJBZjhFQkFNQwpBZ1F3RHdZRFZSMFRBUUgvQkFVd0F3RUIvekFkQmdOVkhRNEVGZ1FVSmhqV0tsUFVoYW4xV1hLNWovc1RNSGJBCjRIOHdDZ1lJS29aSXpqMEVBd0lEU1FBd1JnSWhBTU02TGxSQ2xONnlmVnQ0eGhGcmVhcVZzVklpeHB3bUJoUWMKNUlLWVhlRHpBaUVBc29wamg3NmdNcnR2YUt6WWFuQWErNjVFalJwWENRZ0QwTkQ4MlVIeGpPRT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
      server: https://127.0.0.1:17807
    name: hub
  contexts:
  - context:
      cluster: hub
      user: hub
    name: hub
  current-context: hub
  kind: Config
  users:
  - name: hub
    user:
      token: G5DVASOSCJRFZO57GN3EUI6EKS
hub/pki/etcd-ca.crt: |
  -----BEGIN CERTIFICATE-----
  MIIBdTCCARygAwIBAgIUenI0EYy7KeMpAJawrtW2t4LwFZswCgYIKoZIzj0EAwIw
  GDEWMBQGA1UEAxMNaG9sZGZhc3QtZXRjZDAgFw03MDAxMDEwMDAwMDBaGA85OTk5
  MTIzMTIzNTk1OVowGDEWMBQGA1UEAxMNaG9sZGZhc3QtZXRjZDBZMBMGByqGSM49
  AgEGCCqGSM49AwEHA0IABOgQgKWAVkQk8lLOb/v5fXqI/JqYIogd0Mvovp+FKE64
  1x3ulbPBieZG/vc4OtBJqpFr+/R3nD1DM9RoQJ6a0qGjQjBAMA4GA1UdDwEB/wQE
  AwICBDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBTyoY8FIBlX4KPyaWcPWb02
  OAjWEDAKBggqhkjOPQQDAgNHADBEAiB4jlSAh5KGsalPzAZgSgBi3kFP1CV3J66e
  5M6Vd7e9fAIgL9dq2BA5DZHOTqfJ8g1Sekgy7f/MUo9w7iA9Uu8JsT4=
  -----END CERTIFICATE-----
hub/pki/etcd-ca.pem: |
  -----BEGIN CERTIFICATE-----
  MIIBdTCCARygAwIBAgIUenI0EYy7KeMpAJawrtW2t4LwFZswCgYIKoZIzj0EAwIw
  GDEWMBQGA1UEAxMNaG9sZGZhc3QtZXRjZDAgFw03MDAxMDEwMDAwMDBaGA85OTk5
  MTIzMTIzNTk1OVowGDEWMBQGA1UEAxMNaG9sZGZhc3QtZXRjZDBZMBMGByqGSM49
  AgEGCCqGSM49AwEHA0IABOgQgKWAVkQk8lLOb/v5fXqI/JqYIogd0Mvovp+FKE64
  1x3ulbPBieZG/vc4OtBJqpFr+/R3nD1DM9RoQJ6a0qGjQjBAMA4GA1UdDwEB/wQE
  AwICBDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBTyoY8FIBlX4KPyaWcPWb02
  OAjWEDAKBggqhkjOPQQDAgNHADBEAiB4jlSAh5KGsalPzAZgSgBi3kFP1CV3J66e
  5M6Vd7e9fAIgL9dq2BA5DZHOTqfJ8g1Sekgy7f/MUo9w7iA9Uu8JsT4=
  -----END CERTIFICATE-----
  -----BEGIN EC PRIVATE KEY-----
  MHcCAQEEII6gIej6KPSeaO3VMYPNxHuHSDIHw3w77itllBcVwbxioAoGCCqGSM49
  AwEHoUQDQgAE6BCApYBWRCTyUs5v+/l9eoj8mpgiiB3Qy+i+n4UoTrjXHe6Vs8GJ
  5kb+9zg60EmqkWv79HecPUMz1GhAnprSoQ==
  -----END EC PRIVATE KEY-----
hub/pki/etcd.pem: |
  -----BEGIN CERTIFICATE-----
  MIIBnjCCAUSgAwIBAgIUKDgVktVLQbCIgbt+Y8QOkDEfM3QwCgYIKoZIzj0EAwIw
  GDEWMBQGA1UEAxMNaG9sZGZhc3QtZXRjZDAgFw03MDAxMDEwMDAwMDBaGA85OTk5
  MTIzMTIzNTk1OVowFDESMBAGA1UEAxMJbG9jYWxob3N0MFkwEwYHKoZIzj0CAQYI
  KoZIzj0DAQcDQgAEWu2x2Xzy8FlfPwzpkhIdGv2B7ZRXpGu937zNx6Ddiv70x72j
  w3zxdiBu8yalaqnYXu/DQR2HDjyn1x/duI0MO6NuMGwwDgYDVR0PAQH/BAQDAgeA
  MB0GA1UdJQQWMBQGCCsGAQUFBwMBBggrBgEFBQcDAjAfBgNVHSMEGDAWgBTyoY8F
  IBlX4KPyaWcPWb02OAjWEDAaBgNVHREEEzARgglsb2NhbGhvc3SHBH8AAAEwCgYI
  KoZIzj0EAwIDSAAwRQIhAJ4iQcBrsnIcd8owf9NvzSPN5VwQewaLOSghfjKpX6+s
  AiBQSrp/neb4sQbvBWRN81XS31ubSEyaLr0tSrRxJPKT0w==
  -----END CERTIFICATE-----
  -----BEGIN EC PRIVATE KEY-----
  MHcCAQEEIHIQ+UNgwgY69OA0kdszenr5mgvvnj205arOkqQGO2xfoAoGCCqGSM49
  AwEHoUQDQgAEWu2x2Xzy8FlfPwzpkhIdGv2B7ZRXpGu937zNx6Ddiv70x72jw3zx
  diBu8yalaqnYXu/DQR2HDjyn1x/duI0MOw==
  -----END EC PRIVATE KEY-----
hub/pki/kubelet-ca.crt: |
  -----BEGIN CERTIFICATE-----
  MIIBezCCASKgAwIBAgIUHvmV4lLQk5oIPfkJj0q+4JBZoeswCgYIKoZIzj0EAwIw
  GzEZMBcGA1UEAxMQaG9sZGZhc3Qta3ViZWxldDAgFw03MDAxMDEwMDAwMDBaGA85
  OTk5MTIzMTIzNTk1OVowGzEZMBcGA1UEAxMQaG9sZGZhc3Qta3ViZWxldDBZMBMG
  ByqGSM49AgEGCCqGSM49AwEHA0IABCZkvJp4tDiB8G4aUWNM3S8Y0I6g53xw9JDq
  5fQMZweA0VoOhPLefDKHZOyPGHqUKlYS+eX+ZrH/+lSydOn3+mGjQjBAMA4GA1Ud
  DwEB/wQEAwICBDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBSVA89H8rExStKE
  zBcJkXrQNXPXqjAKBggqhkjOPQQDAgNHADBEAiBmu4C/dMPZR4Hg5/+Mx7dxv8tJ
  2IzVCzcnVkFxqwTIMwIgRQIdagsZcU2my0qSnSr3Kg4XBmuXyhPuQh4KIF5Kf5s=
  -----END CERTIFICATE-----
hub/pki/kubelet-ca.pem: |
  -----BEGIN CERTIFICATE-----
  MIIBezCCASKgAwIBAgIUHvmV4lLQk5oIPfkJj0q+4JBZoeswCgYIKoZIzj0EAwIw
  GzEZMBcGA1UEAxMQaG9sZGZhc3Qta3ViZWxldDAgFw03MDAxMDEwMDAwMDBaGA85
  OTk5MTIzMTIzNTk1OVowGzEZMBcGA1UEAxMQaG9sZGZhc3Qta3ViZWxldDBZMBMG
  ByqGSM49AgEGCCqGSM49AwEHA0IABCZkvJp4tDiB8G4aUWNM3S8Y0I6g53xw9JDq
  5fQMZweA0VoOhPLefDKHZOyPGHqUKlYS+eX+ZrH/+lSydOn3+mGjQjBAMA4GA1Ud
  DwEB/wQEAwICBDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBSVA89H8rExStKE
  zBcJkXrQNXPXqjAKBggqhkjOPQQDAgNHADBEAiBmu4C/dMPZR4Hg5/+Mx7dxv8tJ
  2IzVCzcnVkFxqwTIMwIgRQIdagsZcU2my0qSnSr3Kg4XBmuXyhPuQh4KIF5Kf5s=
  -----END CERTIFICATE-----
  -----BEGIN EC PRIVATE KEY-----
  MHcCAQEEIOxNNrSuQ8uk1HW8XR4Vxy0zcBqGjYuqTfaOjWUILxuXoAoGCCqGSM49
  AwEHoUQDQgAEJmS8mni0OIHwbhpRY0zdLxjQjqDnfHD0kOrl9AxnB4DRWg6E8t58
  Modk7I8YepQqVhL55f5msf/6VLJ06ff6YQ==
  -----END EC PRIVATE KEY-----
hub/pki/kubelet-client.pem: |
  -----BEGIN CERTIFICATE-----
  MIIBvzCCAWSgAwIBAgIUBud8+D8zKXRPvadfoyVel0QyP5cwCgYIKoZIzj0EAwIw
  GzEZMBcGA1UEAxMQaG9sZGZhc3Qta3ViZWxldDAgFw03MDAxMDEwMDAwMDBaGA85
  OTk5MTIzMTIzNTk1OVowMjEXMBUGA1UEChMOc3lzdGVtOm1hc3RlcnMxFzAVBgNV
  BAMTDmt1YmUtYXBpc2VydmVyMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE2waY
  H5LAScXDVHoo1QXTDhF/TA9FLsQw9tv9GXANjSwWpAD+sWVwtB5pCMNv7lgQQ0CJ
  Ht/wVxzbsnaanC2TG6NtMGswDgYDVR0PAQH/BAQDAgeAMB0GA1UdJQQWMBQGCCsG
  AQUFBwMBBggrBgEFBQcDAjAfBgNVHSMEGDAWgBSVA89H8rExStKEzBcJkXrQNXPX
  qjAZBgNVHREEEjAQgg5rdWJlLWFwaXNlcnZlcjAKBggqhkjOPQQDAgNJADBGAiEA
  jRrYs+bI41Bd/LX1PlDEg1/7Oy3edABZLuIUOi8o0U0CIQC3hnIdUlGRAP0m2ydT
  BxCCIgrlVpdMTFct0uTs+WFvew==
  -----END CERTIFICATE-----
  -----BEGIN EC PRIVATE KEY-----
  MHcCAQEEIFI8AcE5kg/LlChw0RpeuUunn4w0wwRnCGJVRVBBxdPjoAoGCCqGSM49
  AwEHoUQDQgAE2waYH5LAScXDVHoo1QXTDhF/TA9FLsQw9tv9GXANjSwWpAD+sWVw
  tB5pCMNv7lgQQ0CJHt/wVxzbsnaanC2TGw==
  -----END EC PRIVATE KEY-----
hub/pki/kubelet.pem: |
  -----BEGIN CERTIFICATE-----
  MIIBoDCCAUegAwIBAgIUUP1WryEOttWWHbEu9tnQeIqVT8MwCgYIKoZIzj0EAwIw
  GzEZMBcGA1UEAxMQaG9sZGZhc3Qta3ViZWxldDAgFw03MDAxMDEwMDAwMDBaGA85
  OTk5MTIzMTIzNTk1OVowFDESMBAGA1UEAxMJbG9jYWxob3N0MFkwEwYHKoZIzj0C
  AQYIKoZIzj0DAQcDQgAE7f6fdfuo+ZnVgOd+etyXb31UeVryg20yLf7PL6Ixx0ZH
  xEcf4h1v+xQlOGMTRPraG3BKKga6Is0+3JQ0WcB5v6NuMGwwDgYDVR0PAQH/BAQD
  AgeAMB0GA1UdJQQWMBQGCCsGAQUFBwMBBggrBgEFBQcDAjAfBgNVHSMEGDAWgBSV
  A89H8rExStKEzBcJkXrQNXPXqjAaBgNVHREEEzARgglsb2NhbGhvc3SHBH8AAAEw
  CgYIKoZIzj0EAwIDRwAwRAIgEEXHm9r+P5X9d3wcFy3CBKQUDH6ly4UL1AwPHk1r
  NGwCIAbzzyEAQI/BbipmqiasE4EBIkvcWuCdu2e0f4bV0+qU
  -----END CERTIFICATE-----
  -----BEGIN EC PRIVATE KEY-----
  MHcCAQEEIKE0dLz5iZaViW/OJqPjRVzDOK9MAMbPfsrnIdSBpfYsoAoGCCqGSM49
  AwEHoUQDQgAE7f6fdfuo+ZnVgOd+etyXb31UeVryg20yLf7PL6Ixx0ZHxEcf4h1v
  +xQlOGMTRPraG3BKKga6Is0+3JQ0WcB5vw==
  -----END EC PRIVATE KEY-----
hub/pki/service-accounts.key: |
  -----BEGIN EC PRIVATE KEY-----
  MHcCAQEEILIdVA3as0RFGC5cC3tBZFef7qiz8/IkxTa+mXjVqGF+oAoGCCqGSM49
  AwEHoUQDQgAEBpv5fItpcOXj28pc350nLkR8YbBwZmuEMmm/gooTetokrYddG9mb
  bH3rNXi6vungoiFJNEqweqWxpslbgazLFA==
  -----END EC PRIVATE KEY-----
hub/pki/tokens.csv: |
  SF6QBUM6UC65R3HUHOGCCDXYYT,admin,admin,system:masters
  G5DVASOSCJRFZO57GN3EUI6EKS,system:kube-controller-manager,system:kube-controller-manager,system:masters
hub/ports.json: |
  {
    "agents": 18850,
    "apiserver": 17807,
    "etcd": 21578,
    "etcd-peer": 25360,
    "kubelet": 23117,
    "webhooks": 14044
  }
lock: ""
targets/east/joined.kubeconfig: |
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
targets/east/kwok.yaml: |
  # What kwok does in place of a kubelet and a volume provisioner.
  apiVersion: kwok.x-k8s.io/v1alpha1
  kind: Stage
  metadata:
    name: node-start
  spec:
    resourceRef: {apiGroup: v1, kind: Node}
    selector:
      matchExpressions:
      - {key: .status.phase, operator: NotIn, values: [Running]}
    next:
      statusTemplate: |
        phase: Running
        conditions:
        - {type: Ready, status: "True", reason: Simulated, lastTransitionTime: {{ Now | Quote }} }
  ---
  apiVersion: kwok.x-k8s.io/v1alpha1
  kind: Stage
  metadata:
    name: pod-start
  spec:
    resourceRef: {apiGroup: v1, kind: Pod}
    selector:
      matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: .status.phase, operator: In, values: [Pending]}
      - {key: '.metadata.labels["holdfast.dev/simulate"]', operator: NotIn, values: [pending]}
    next:
      statusTemplate: |
        {{ $now := Now | Quote }}
        phase: Running
        startTime: {{ $now }}
        {{ with PodIPsWith .spec.nodeName false .metadata.uid .metadata.name .metadata.namespace }}
        podIP: {{ index . 0 | Quote }}
        {{ end }}
        conditions:
        - {type: Initialized, status: "True", lastTransitionTime: {{ $now }} }
        - {type: ContainersReady, status: "True", lastTransitionTime: {{ $now }} }
        - {type: Ready, status: "True", lastTransitionTime: {{ $now }} }
        initContainerStatuses:
        {{ range .spec.initContainers }}
        - name: {{ .name | Quote }}
          image: {{ .image | Quote }}
          ready: true
          {{ if .restartPolicy }}
          started: true
          state: {running: {startedAt: {{ $now }} } }
          {{ else }}
          state: {terminated: {exitCode: 0, reason: Completed, startedAt: {{ $now }}, finishedAt: {{ $now }} } }
          {{ end }}
        {{ end }}
        containerStatuses:
        {{ range .spec.containers }}
        - name: {{ .name | Quote }}
          image: {{ .image | Quote }}
          ready: true
          started: true
          state: {running: {startedAt: {{ $now }} } }
        {{ end }}
  ---
  apiVersion: kwok.x-k8s.io/v1alpha1
  kind: Stage
  metadata:
    name: pod-finish
  spec:
    resourceRef: {apiGroup: v1, kind: Pod}
    selector:
      matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: .status.phase, operator: In, values: [Running]}
      - {key: '.metadata.ownerReferences.[].kind', operator: In, values: [Job]}
      - {key: '.metadata.labels["holdfast.dev/simulate"]', operator: NotIn, values: [running]}
    next:
      statusTemplate: |
        {{ $now := Now | Quote }}
        phase: Succeeded
        conditions:
        - {type: ContainersReady, status: "False", reason: PodCompleted, lastTransitionTime: {{ $now }} }
        - {type: Ready, status: "False", reason: PodCompleted, lastTransitionTime: {{ $now }} }
        containerStatuses:
        {{ range .spec.containers }}
        - name: {{ .name | Quote }}
          image: {{ .image | Quote }}
          ready: false
          started: false
          state: {terminated: {exitCode: 0, reason: Completed, startedAt: {{ $now }}, finishedAt: {{ $now }} } }
        {{ end }}
  ---
  apiVersion: kwok.x-k8s.io/v1alpha1
  kind: Stage
  metadata:
    name: pod-delete
  spec:
    resourceRef: {apiGroup: v1, kind: Pod}
    selector:
      matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: Exists}
    next:
      delete: true
  ---
  # The real volume controller binds the claim once this volume names it.
  apiVersion: kwok.x-k8s.io/v1alpha1
  kind: Stage
  metadata:
    name: volume-provision
  spec:
    resourceRef: {apiGroup: v1, kind: PersistentVolumeClaim}
    selector:
      matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: .spec.volumeName, operator: DoesNotExist}
      - {key: '.metadata.annotations["volume.kubernetes.io/storage-provisioner"]', operator: In, values: [holdfast.dev/simulated]}
    steps:
    - apply:
        template: |
          apiVersion: v1
          kind: PersistentVolume
          metadata:
            name: pvc-{{ .metadata.uid }}
            annotations: {pv.kubernetes.io/provisioned-by: holdfast.dev/simulated}
          spec:
            storageClassName: {{ .spec.storageClassName | Quote }}
            volumeMode: {{ .spec.volumeMode }}
            accessModes: [{{ range .spec.accessModes }}{{ . }}, {{ end }}]
            capacity: {storage: {{ .spec.resources.requests.storage | Quote }} }
            persistentVolumeReclaimPolicy: Delete
            csi: {driver: simulated.holdfast.dev, volumeHandle: {{ .metadata.uid | Quote }} }
            claimRef:
              apiVersion: v1
              kind: PersistentVolumeClaim
              namespace: {{ .metadata.namespace | Quote }}
              name: {{ .metadata.name | Quote }}
              uid: {{ .metadata.uid | Quote }}
  ---
  apiVersion: kwok.x-k8s.io/v1alpha1
  kind: Stage
  metadata:
    name: volume-delete
  spec:
    resourceRef: {apiGroup: v1, kind: PersistentVolume}
    selector:
      matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: .spec.csi.driver, operator: In, values: [simulated.holdfast.dev]}
      - {key: .spec.persistentVolumeReclaimPolicy, operator: In, values: [Delete]}
      - {key: .status.phase, operator: In, values: [Released]}
    next:
      delete: true
targets/east/pki/apiserver.pem: |
  -----BEGIN CERTIFICATE-----
  MIIBnjCCAUSgAwIBAgIUP+hemtyYyvPGHODq/j/6CZIXyUEwCgYIKoZIzj0EAwIw
  GDEWMBQGA1UEAxMNaG9sZGZhc3QtZWFzdDAgFw03MDAxMDEwMDAwMDBaGA85OTk5
  MTIzMTIzNTk1OVowFDESMBAGA1UEAxMJbG9jYWxob3N0MFkwEwYHKoZIzj0CAQYI
  KoZIzj0DAQcDQgAEuhhMJI99c1zfboLGM0I4LPEVSIH8No6cbkiAbSYS10aI8gOE
  Lkhw/My+xcC067Cjm1v5NSsqFmLB8+ajt2Wrh6NuMGwwDgYDVR0PAQH/BAQDAgeA
  MB0GA1UdJQQWMBQGCCsGAQUFBwMBBggrBgEFBQcDAjAfBgNVHSMEGDAWgBRZ1tfh
  5YgRjBYebt7Uw3w53I329TAaBgNVHREEEzARgglsb2NhbGhvc3SHBH8AAAEwCgYI
  KoZIzj0EAwIDSAAwRQIhAOVdUaLAxmOcvrUYPUJccBDXmuzfhizf9D9jST2R5zqs
  AiAjW0qJYJtGe5BLBcQROeX5XQS4LxJzeVtHtb3kzeZJVA==
  -----END CERTIFICATE-----
  -----BEGIN EC PRIVATE KEY-----
  MHcCAQEEIDqBjl9rA2vLOso0LTSY8QMago2j/ib6ccu/96hbPVdxoAoGCCqGSM49
  AwEHoUQDQgAEuhhMJI99c1zfboLGM0I4LPEVSIH8No6cbkiAbSYS10aI8gOELkhw
  /My+xcC067Cjm1v5NSsqFmLB8+ajt2Wrhw==
  -----END EC PRIVATE KEY-----
targets/east/pki/ca.crt: |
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
targets/east/pki/ca.pem: |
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
  -----BEGIN EC PRIVATE KEY-----
  MHcCAQEEIMpQrl6lEKoxpV31LKZw2t6u2JvdXGGgxRb+L62UuP34oAoGCCqGSM49
  AwEHoUQDQgAEHh4ebSVKHyNdzl4OByxWwJR6jKKQn7ElwE2t5QotQembVLIDM4id
  p3j3esktqPbYEZzCMLSYk5cu+RUsZ8qlzQ==
  -----END EC PRIVATE KEY-----
targets/east/pki/controllers.kubeconfig: |
  apiVersion: v1
  clusters:
  - cluster:
      certificate-authority-data: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJkakNDQVJ5Z0F3SUJBZ0lVRUczU2VpS2I0NW51b1VkYllkVStLTjh5QVZNd0NnWUlLb1pJemowRUF3SXcKR0RFV01CUUdBMVVFQXhNTmFHOXNaR1poYzNRdFpXRnpkREFnRncwM01EQXhNREV3TURBd01EQmFHQTg1T1RrNQpNVEl6TVRJek5UazFPVm93R0RFV01CUUdBMVVFQXhNTmFHOXNaR1poYzNRdFpXRnpkREJaTUJNR0J5cUdTTTQ5CkFnRUdDQ3FHU000OUF3RUhBMElBQkI0ZUhtMGxTaDhqWGM1ZURnY3NWc0NVZW95aWtKK3hKY0JOcmVVS0xVSHAKbTFTeUF6T0luYWQ0OTNySkxhajIyQkdjd2pDMG1KT1hMdmtWTEdmS3BjMmpRakJBTUE0R0ExVWREd0VCL3dRRQpBd0lDQkRBUEJnTlZIUk1CQWY4RUJUQURBUUgvTUIwR0ExVWREZ1FXQkJSWjF0Zmg1WWdSakJZZWJ0N1V3M3c1CjNJMzI5VEFLQmdncWhrak9QUVFEQWdOSUFEQkZBaUJzM2tmYVp0MzRXZytVMkJmKzRDcmlmMWY4MXJxbEVUTnUKZzZ5KzBza1Q4Z0loQUxraHdJVEtsTUVISUw5SDNwTmVlV3ZodEVUV1lyang3aGh6aHJLRkwvNHkKLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
      server: https://127.0.0.1:22824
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
      token: B4DEA6ARDG74PJYSU6OZSBMC55
targets/east/pki/etcd-ca.crt: |
  -----BEGIN CERTIFICATE-----
  MIIBdjCCARygAwIBAgIUN+If5EG7u1ARS2asePeHTwR0A0cwCgYIKoZIzj0EAwIw
  GDEWMBQGA1UEAxMNaG9sZGZhc3QtZXRjZDAgFw03MDAxMDEwMDAwMDBaGA85OTk5
  MTIzMTIzNTk1OVowGDEWMBQGA1UEAxMNaG9sZGZhc3QtZXRjZDBZMBMGByqGSM49
  AgEGCCqGSM49AwEHA0IABB0HC8N0xXmEwzBMqYFXtu7aUv/pZfDd9Zx6b6x0JwA6
  ZlOo1WgXX0+r5S5K8rLWvrGv6u15O/SGyhOxPPwFMFijQjBAMA4GA1UdDwEB/wQE
  AwICBDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBTWpugbt6mvuaV5HqerXHby
  jU+JjzAKBggqhkjOPQQDAgNIADBFAiEAooVlehevMlYLm1fQ5G60a7k00MyuRfbh
  7FtHLr5cNCUCIAtLlFToXi1Z7W3G9ayCJgZNUW3w7w4mXyIAkC5IPCeU
  -----END CERTIFICATE-----
targets/east/pki/etcd-ca.pem: |
  -----BEGIN CERTIFICATE-----
  MIIBdjCCARygAwIBAgIUN+If5EG7u1ARS2asePeHTwR0A0cwCgYIKoZIzj0EAwIw
  GDEWMBQGA1UEAxMNaG9sZGZhc3QtZXRjZDAgFw03MDAxMDEwMDAwMDBaGA85OTk5
  MTIzMTIzNTk1OVowGDEWMBQGA1UEAxMNaG9sZGZhc3QtZXRjZDBZMBMGByqGSM49
  AgEGCCqGSM49AwEHA0IABB0HC8N0xXmEwzBMqYFXtu7aUv/pZfDd9Zx6b6x0JwA6
  ZlOo1WgXX0+r5S5K8rLWvrGv6u15O/SGyhOxPPwFMFijQjBAMA4GA1UdDwEB/wQE
  AwICBDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBTWpugbt6mvuaV5HqerXHby
  jU+JjzAKBggqhkjOPQQDAgNIADBFAiEAooVlehevMlYLm1fQ5G60a7k00MyuRfbh
  7FtHLr5cNCUCIAtLlFToXi1Z7W3G9ayCJgZNUW3w7w4mXyIAkC5IPCeU
  -----END CERTIFICATE-----
  -----BEGIN EC PRIVATE KEY-----
  MHcCAQEEIKZ8AlPozjkEctIM5OADN2JcVFZiTDbEbG0me+UiQF5moAoGCCqGSM49
  AwEHoUQDQgAEHQcLw3TFeYTDMEypgVe27tpS/+ll8N31nHpvrHQnADpmU6jVaBdf
  T6vlLkrysta+sa/q7Xk79IbKE7E8/AUwWA==
  -----END EC PRIVATE KEY-----
targets/east/pki/etcd.pem: |
  -----BEGIN CERTIFICATE-----
  MIIBnzCCAUSgAwIBAgIUdnik02Gf0fdFI7aFgSkee0nb5T0wCgYIKoZIzj0EAwIw
  GDEWMBQGA1UEAxMNaG9sZGZhc3QtZXRjZDAgFw03MDAxMDEwMDAwMDBaGA85OTk5
  MTIzMTIzNTk1OVowFDESMBAGA1UEAxMJbG9jYWxob3N0MFkwEwYHKoZIzj0CAQYI
  KoZIzj0DAQcDQgAEeVAMIFZJ74r1R0cshW1Joh8ly+sWT3YA01n2UG9F6Z7xHuds
  ZDcmnE+/v4qgjDi0TzUEziwMWLzjxw/pHyLwEqNuMGwwDgYDVR0PAQH/BAQDAgeA
  MB0GA1UdJQQWMBQGCCsGAQUFBwMBBggrBgEFBQcDAjAfBgNVHSMEGDAWgBTWpugb
  t6mvuaV5HqerXHbyjU+JjzAaBgNVHREEEzARgglsb2NhbGhvc3SHBH8AAAEwCgYI
  KoZIzj0EAwIDSQAwRgIhAIbIMWVcnkT4w8vm1IwKy24cekuKYhEalHsCeCeCPiup
  AiEAg4IhbN22CcYGVjIKALdPw/kYJSq2SzpOlRQs++Gq+xg=
  -----END CERTIFICATE-----
  -----BEGIN EC PRIVATE KEY-----
  MHcCAQEEIPwlsPoEfiOad7q5X6QxIRnXcSkRQJ1fX9Fs5nFo7bULoAoGCCqGSM49
  AwEHoUQDQgAEeVAMIFZJ74r1R0cshW1Joh8ly+sWT3YA01n2UG9F6Z7xHudsZDcm
  nE+/v4qgjDi0TzUEziwMWLzjxw/pHyLwEg==
  -----END EC PRIVATE KEY-----
targets/east/pki/service-accounts.key: |
  -----BEGIN EC PRIVATE KEY-----
  MHcCAQEEIDfuRBhaoXFxtzbWZ7l9v2hZhk7f2+Yvbym/RgAtg6lyoAoGCCqGSM49
  AwEHoUQDQgAEk0Qzoh2CUcKc0WiphMiqnsDcr0bwr/Yi9fskkVaLLWI6Qcc1h6AT
  0u5oHnizWhWPC1W3Xcd97asQ8v4Bmton4g==
  -----END EC PRIVATE KEY-----
targets/east/pki/tokens.csv: |
  OH4O6ILQE7UBJUKX2FHHY7HR2W,admin,admin,system:masters
  B4DEA6ARDG74PJYSU6OZSBMC55,system:kube-controller-manager,system:kube-controller-manager,system:masters
targets/east/ports.json: |
  {
    "apiserver": 22824,
    "etcd": 16231,
    "etcd-peer": 27519,
    "link": 16900
  }
