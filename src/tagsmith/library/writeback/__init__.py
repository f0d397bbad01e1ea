"""Write keywords to sidecars and photos, and remove them."""
