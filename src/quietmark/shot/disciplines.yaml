# Limits are angles of the barrel, in degrees. At 10 m, 0.01 degrees is 1.75 mm.
#
# title          its name on the coach's page
# distance_m     null where it is shot at several distances
# top_score      the best ring's value
# score_step     1 for whole rings, 0.1 for tenths
# ring_radii_mm  the farthest that a shot's centre may lie, from the best ring outwards
# good_deg       the farthest that a good shot may lie
# movement_deg   the standard deviation of pitch above which a hold moves too much
# trigger_deg    the range of pitch or yaw just before firing above which the trigger was snatched
# hold_deg       how far the barrel may stray from the hold's centre while the shooter is aiming
# resting_dps    a gun that turns less than this lies on something

# The paper's. Its shot angle is the whole cone, so its limit of 0.5 degrees is 0.25 here.
pistol:
  title: Pistol, any distance
  distance_m: null
  top_score: 11
  score_step: 1
  ring_radii_mm: [12.5, 25, 50, 75, 100, 125, 150, 175, 200, 225, 250]
  good_deg: 0.25
  movement_deg: 0.18
  trigger_deg: 0.5
  hold_deg: 2.0
  resting_dps: 0.25

air-pistol-10m:
  title: Air pistol, 10 m
  distance_m: 10
  top_score: 10
  score_step: 0.1
  ring_radii_mm: [8, 16, 24, 32, 40, 48, 56, 64, 72, 80]
  good_deg: 0.045837 # a ten
  movement_deg: 0.057
  trigger_deg: 0.092
  hold_deg: 0.5
  resting_dps: 0.25

air-rifle-10m:
  title: Air rifle, 10 m
  distance_m: 10
  top_score: 10
  score_step: 0.1
  ring_radii_mm: [2.5, 5, 7.5, 10, 12.5, 15, 17.5, 20, 22.5, 25]
  good_deg: 0.014324 # a ten
  movement_deg: 0.008
  trigger_deg: 0.0143
  hold_deg: 0.115
  resting_dps: 0 # a good hold is as still as a gyroscope at rest
