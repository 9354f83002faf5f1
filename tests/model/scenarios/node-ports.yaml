name: A repeat writes nothing after the API server has allocated node ports beside an edited port
kind: Service
writer: unforced-apply
steps:
  - upgrade: {/spec/ports/name=dns-udp: {name: dns-udp, port: 53, targetPort: 1053, protocol: UDP}}
  - edit: {/spec/ports/name=http/port: 8080}
  - edit: {/spec/ports/name=http/name: http-2}
  - upgrade: {/spec/type: LoadBalancer, /spec/loadBalancerSourceRanges: [192.0.2.0/24]}
  - repeat
  - expect: {/spec/type: LoadBalancer, /spec/ports/name=http/name: http-2, /spec/ports/name=http/port: 8080}
