# The most uses of each exemption in 1,000 steps.
native: {ValueMayWait: 50, FlagMayStand: 45, OrderOfItems: 2, EditOfHeldPlace: 6, ReturnInDoubt: 28, PartialRelease: 4, UnseenChange: 14}
cluster: {ValueMayWait: 45, FlagMayStand: 65, OrderOfItems: 4, EditOfHeldPlace: 8, ReturnInDoubt: 28, PartialRelease: 4, UnseenChange: 14}
