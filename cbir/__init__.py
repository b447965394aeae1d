"""Search your own photo folders by picture."""
