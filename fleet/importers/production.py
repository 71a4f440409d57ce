"""What `fleet add --prod` gives the group `prod`."""

GROUP = "prod"
# Each names its tool, since a bare *migrate* would also ask for `pytest tests/test_migrate.py`.
RULES = [
    "Bash(*db:migrate*)",
    "Bash(*db:rollback*)",
    "Bash(*manage.py migrate*)",
    "Bash(*django-admin migrate*)",
    "Bash(*prisma* migrate*)",
    "Bash(*prisma* db push*)",
    "Bash(*alembic* upgrade*)",
    "Bash(*alembic* downgrade*)",
    "Bash(*artisan* migrate*)",
    "Bash(*knex* migrate*)",
    "Bash(*flyway* migrate*)",
    "Bash(*flyway:migrate*)",
    "Bash(*DROP TABLE*)",
    "Bash(*drop table*)",
]
KEYS = {"badge": "PROD", "badge_color": "red", "frame": "red", "remind": True, "confirm": RULES}
