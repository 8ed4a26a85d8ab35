"""Whose work the shipped weights rest on. A bundle that is fine-tuned from them owes the same."""

CREDITS = (
    "MobileNetV4-small ImageNet weights: timm (Apache-2.0)",
    "DINOv2-small: Oquab et al., TMLR 2024; Meta Platforms (Apache-2.0)",
    "HIT-UAV: Suo et al., Scientific Data 2023 (CC BY 4.0)",
    "SeaDronesSee: Varga et al., WACV 2022 (CC0)",
    "Aerial photos: Piero Toffanin (BSD-2-Clause); OpenDroneMap and Dennis Baldwin (CC0); "
    "Andrew Zaborowski for "
    "OpenStreetMap-PL (CC BY 3.0); John Leeman (MIT); DroneTM (CC BY 4.0)",
    "Aerial photos whose licences are as others report them: Roboflow Aerial Maritime (MIT); "
    "Weinstein et al. 2022 (CC BY 4.0); Hodgson et al. 2018, Qian et al. 2023, Naude and Joubert "
    "2019, Hayes et al. 2020, Koger et al. 2023 and Dryad doi:10.5061/dryad.s4mw6m98n (CC0)",
)
