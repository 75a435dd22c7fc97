"""The mathematics: arrays in, arrays out, with no Django and no Celery."""
