# The most uses of each exemption in 1,000 steps.
caps: {ValueMayWait: 50, FlagMayStand: 45, OrderOfItems: 2, EditOfHeldPlace: 6, ReturnInDoubt: 28, PartialRelease: 4, UnseenChange: 14, OpenFault: 5}
# Histories that the policy does not pass yet. Take a number out once it does.
openFaults:
  echo writes a ConfigMap: [33]
  echo writes a Deployment: [2]
  echo writes a Service: [12]
  echo writes a StatefulSet: [0]
  echo writes a Widget: [7]
  hash writes a ConfigMap: [1, 8]
  hash writes a Deployment: [28, 38, 41]
  hash writes a Widget: [0]
  put writes a Deployment: [1, 14, 20]
  put writes a StatefulSet: [3]
  put writes a Widget: [7]
  replaces-annotations writes a DaemonSet: [3, 5]
  replaces-annotations writes a Deployment: [1, 25, 29, 47]
  stamps-time writes a Deployment: [11, 16]
  stamps-time writes a StatefulSet: [2]
