//! Reading and drawing Vega-Lite.
