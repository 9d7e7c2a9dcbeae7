"""What Object-Uni and PanoCtrl have in common."""
