name: shop
profile: shop
