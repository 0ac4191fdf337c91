"""Stories between two people who have exchanged public keys once. Nothing here touches a file."""
