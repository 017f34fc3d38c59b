"""The operator's settings, from `LEMMABOT_*` variables and the settings file."""
