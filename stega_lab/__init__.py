"""What only measures or trains. The product never imports it, but to start its commands."""
