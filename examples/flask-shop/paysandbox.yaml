version: 1
app: ["gunicorn --threads 8 -b 127.0.0.1:$PORT shop:app", "python3 worker.py"]
env: ["SHOP_DB=$PAYSANDBOX_RUN_DIR/shop.db", "SHOP_URL=http://127.0.0.1:$PORT"]
ready: http://127.0.0.1:$PORT/health
webhookUrl: http://127.0.0.1:$PORT/hooks/bob
command: sh visit.sh $PAYSANDBOX_ORDER
reconcile: python3 reconcile.py --now $PAYSANDBOX_NOW
books: sqlite3 -json -cmd '.timeout 5000' "$SHOP_DB" 'select * from books'
