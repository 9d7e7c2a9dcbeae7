"""PanoParse, PanoControl and the FLUX transformer that they steer."""
