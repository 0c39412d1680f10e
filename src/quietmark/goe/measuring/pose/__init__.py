"""From a clip to one skater's skeletons: BlazePose, and the following of that skater."""
