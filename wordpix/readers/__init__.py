"""Users' formats: folders, tables, masks, COCO, and keywords inside photographs."""
