# Limits are angles of the barrel, in degrees. At 10 m, 0.01 degrees is 1.75 mm.
#
# title          its name on the coach's page
# distance_m     null where it is shot at several distances
# top_score      the best ring's value
# score_step     1 for whole rings, 0.1 for tenths
# ring_radii_mm  the farthest that a shot's centre may lie, from the best ring outwards
# inner_ten_mm   the same for an inner ten; optional
# black_mm       the diameter of the black, for drawing; optional
# calibre_mm     a printed ring is smaller than its radius above by half of this; optional
# lead_s         for how long the barrel's velocity carries a shot on; by default 0.015
# good_deg       the farthest that a good shot may lie
# movement_deg   the standard deviation of pitch above which a hold moves too much
# trigger_deg    the range of pitch or yaw just before firing above which the trigger was snatched
#                (either may be left out: it then comes from the shooter's own shots)
# hold_deg       how far the barrel may stray from the hold's centre while the shooter is aiming
# resting_dps    a gun that turns less than this lies on something

# The paper's. Its shot angle is the whole cone, so its limit of 0.5 degrees is 0.25 here.
pistol:
  title: Pistol, any distance
  distance_m: null
  top_score: 11
  score_step: 1
  ring_radii_mm: [12.5, 25, 50, 75, 100, 125, 150, 175, 200, 225, 250]
  black_mm: 200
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
  inner_ten_mm: 4.75
  black_mm: 59.5
  calibre_mm: 4.5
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
  inner_ten_mm: 2 # the ten's dot is shot out
  black_mm: 30.5
  calibre_mm: 4.5
  lead_s: 0.055 # SCATT's setting in the air-rifle matches; its air-pistol file has 0.015
  good_deg: 0.014324 # a ten
  movement_deg: 0.008
  trigger_deg: 0.0143
  hold_deg: 0.115
  resting_dps: 0 # a good hold is as still as a gyroscope at rest

rifle-50m:
  title: Rifle, 50 m
  distance_m: 50
  top_score: 10
  score_step: 0.1
  ring_radii_mm: [8, 16, 24, 32, 40, 48, 56, 64, 72, 80]
  inner_ten_mm: 5.3
  black_mm: 112.4
  calibre_mm: 5.6
  good_deg: 0.009168 # a ten
  hold_deg: 0.115
  resting_dps: 0

pistol-25m-precision: &precision
  title: Pistol, 25 m precision
  distance_m: 25
  top_score: 10
  score_step: 0.1
  ring_radii_mm: [27.8, 52.8, 77.8, 102.8, 127.8, 152.8, 177.8, 202.8, 227.8, 252.8]
  inner_ten_mm: 15.3
  black_mm: 200
  calibre_mm: 5.6
  good_deg: 0.063713 # a ten
  hold_deg: 0.5
  resting_dps: 0.25

pistol-25m-rapid:
  <<: *precision
  title: Pistol, 25 m rapid fire
  ring_radii_mm: [52.8, 92.8, 132.8, 172.8, 212.8, 252.8] # the five is the last ring
  inner_ten_mm: 27.8
  black_mm: 500
  good_deg: 0.121009 # a ten

pistol-50m:
  <<: *precision
  title: Pistol, 50 m
  distance_m: 50
  good_deg: 0.031857 # a ten
